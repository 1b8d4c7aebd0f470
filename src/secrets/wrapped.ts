import { stripVTControlCharacters } from 'node:util';
import { widthOf } from '../base/cells';
import { offsetsOf, splitLines, withoutNewline } from '../base/lines';
import { remember } from '../base/remember';
import { lastAtOrBefore } from '../base/source';
import { Redactor, type SecretValues } from './redactor';
import type { Span } from './search';
import { findCredentials, startOfOpenCredential } from './well-known';

export interface Hidden extends Span {
  label: string;
}

export type Finder = (text: string) => Hidden[];

/** A value that goes on over several rows, and where each of them has its part. */
export interface Wrapped {
  value: string;
  parts: Hidden[];
}

interface Row {
  /** Without its margins. */
  text: string;
  /** Of `text`, in the screen. */
  offset: number;
  isFull: () => boolean;
}

const STYLE = String.raw`\x1b\[[\d;:]{0,200}m`;
/** Blanks, the sides of a box, and the styles around them. */
const MARGIN = String.raw`(?:[\s|│┃║]|${STYLE}){0,1000}`;
const LEFT_MARGIN = new RegExp(`^${MARGIN}`);
const RIGHT_MARGIN = new RegExp(`(?<=(${MARGIN}))`, 'y');

export const credentialsIn: Finder = (text) =>
  findCredentials(text).map(({ kind, value, offset }) => ({
    from: offset,
    to: offset + value.length,
    label: kind,
  }));

const redactors = new WeakMap<SecretValues, Redactor>();

export function secretsIn(text: string, secrets: SecretValues): Hidden[] {
  if (secrets.size === 0) return [];
  const redactor = remember(redactors, secrets, () => new Redactor(secrets));
  return redactor.find(text).map(({ from, to, item }) => ({ from, to, label: `value of ${item.name}` }));
}

export function occurrences(text: string, value: string, label: string): Hidden[] {
  const found: Hidden[] = [];
  for (let from = text.indexOf(value); from !== -1; from = text.indexOf(value, from + value.length))
    found.push({ from, to: from + value.length, label });
  return found;
}

/**
 * The values that a screen breaks across rows, where no search of its text finds them. `widths` are the terminal's;
 * without them, the widest row is taken to be full.
 */
export function findWrapped(screen: string, widths?: readonly number[], find = credentialsIn): Wrapped[] {
  const rows = rowsOf(screen, widths);
  const startsValue = (row: Row | undefined) =>
    row?.text && startOfOpenCredential(row.text.split(' ', 1).join('')) === 0;
  // A credential starts a word, which the row before must not spoil.
  const pieces = rows.map(({ text }, index) =>
    text === '' || startsValue(rows[index + 1]) ? `${text}\n` : text,
  );
  const [joined, starts] = [pieces.join(''), offsetsOf(pieces)];
  return find(joined).flatMap(({ from, to, label }) => {
    const parts: Hidden[] = [];
    let value = '';
    for (let index = lastAtOrBefore(starts, from); (starts[index] ?? to) < to; index++) {
      const [row, start] = [rows[index], starts[index] ?? 0];
      if (!row) break;
      const [first, last] = [Math.max(from - start, 0), Math.min(to - start, row.text.length)];
      parts.push({ from: row.offset + first, to: row.offset + last, label });
      value += row.text.slice(first, last);
      // What follows a whole value is another word, unless the row had no room left.
      if (!row.isFull() && find(value).some((found) => found.from === 0)) break;
    }
    return parts.length > 1 ? { value, parts } : [];
  });
}

/** `screen` with a label for each part of a wrapped value. Its lines keep their numbers. */
export function hideWrapped(screen: string, widths?: readonly number[], find = credentialsIn): string {
  const parts = findWrapped(screen, widths, find).flatMap((wrapped) => wrapped.parts);
  let [hidden, done] = ['', 0];
  for (const { from, to, label } of parts.sort((a, b) => a.from - b.from)) {
    if (from >= done && to > from) hidden += `${screen.slice(done, from)}‹${label}›`;
    else hidden += screen.slice(done, Math.max(from, done));
    done = Math.max(done, to);
  }
  return hidden + screen.slice(done);
}

/** The same for the secrets of a run. */
export function hideWrappedSecrets(screen: string, redactor: Redactor): string {
  const spellings = redactor.spellings();
  const find = (rows: string) => spellings.flatMap((spelling) => occurrences(rows, spelling, 'secret'));
  return spellings.length === 0 ? screen : hideWrapped(screen, undefined, find);
}

function rowsOf(screen: string, widths: readonly number[] | undefined): Row[] {
  const lines = splitLines(screen);
  const offsets = offsetsOf(lines);
  const columnsOf = (line: string) => widthOf(stripVTControlCharacters(withoutNewline(line)));
  let full = widths;
  const isFull = (line: string) =>
    (full ??= [lines.reduce((most, each) => Math.max(most, columnsOf(each)), 0)]).includes(columnsOf(line));
  let runsOn = false;
  return lines.map((line, index) => {
    // A blank at which the terminal wrapped may be part of a secret.
    const keepsBlank = runsOn && /^ \S/.test(line) && isFull(lines[index - 1] ?? '');
    const left = keepsBlank ? 0 : (LEFT_MARGIN.exec(line)?.[0].length ?? 0);
    RIGHT_MARGIN.lastIndex = line.length;
    const right = RIGHT_MARGIN.exec(line)?.[1] ?? '';
    runsOn = right === '\n';
    return {
      text: line.slice(left, Math.max(left, line.length - right.length)),
      offset: (offsets[index] ?? 0) + left,
      isFull: () => isFull(line),
    };
  });
}
