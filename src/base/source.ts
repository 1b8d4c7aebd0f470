import { isUtf8 } from 'node:buffer';
import { firstInvalidByte } from './bytes';
import { remember } from './remember';

/** The text of a fixture or config, from disk or from an editor. `text` never holds the BOM. */
export interface Source {
  path: string;
  text: string;
  bom: boolean;
  companions?: Companions;
}

/** What else a fixture's meaning depends on. It travels with the text, so that reading a fixture needs no I/O. */
export interface Companions {
  files: readonly Companion[];
  folders: readonly string[];
  variables: Readonly<Record<string, string>>;
}

/** Its text holds any bytes, as output does. */
export interface Companion {
  path: string;
  text: string;
}

export interface Span {
  offset: number;
  length: number;
}

/** Zero-based, in UTF-16 code units, as editors count. */
export interface Position {
  line: number;
  character: number;
}

export interface Range {
  start: Position;
  end: Position;
}

export interface Place {
  path: string;
  range: Range;
}

/** Something wrong at a place. The message says what, and what to do about it. */
export interface Problem extends Place {
  severity: 'error' | 'warning';
  message: string;
}

export type Parsed<T> = { ok: true; value: T } | { ok: false; problems: [Problem, ...Problem[]] };

const BOM = '\ufeff';
const lineStartsBySource = new WeakMap<Source, number[]>();

export function decodeSource(path: string, bytes: Buffer): Parsed<Source> {
  const head = bytes.subarray(0, 2);
  if (['fffe', 'feff'].includes(head.toString('hex')) || head.includes(0)) {
    return failure(errorAt(startOf(path), 'the file is saved as UTF-16 or UTF-32. Save it as UTF-8.'));
  }
  if (!isUtf8(bytes)) {
    const text = bytes.toString('utf8', 0, firstInvalidByte(bytes, 0)).replace(/^\ufeff/, '');
    const place = placeOf({ path, text: `${text}?`, bom: false }, { offset: text.length, length: 1 });
    return failure(errorAt(place, 'the file is not valid UTF-8 here. Save it as UTF-8.'));
  }
  const text = bytes.toString('utf8');
  const bom = text.startsWith(BOM);
  return { ok: true, value: { path, text: bom ? text.slice(1) : text, bom } };
}

export function encodeSource(source: Source): Buffer {
  return Buffer.from(source.bom ? BOM + source.text : source.text, 'utf8');
}

export function placeOf(source: Source, { offset, length }: Span): Place {
  const range = { start: positionAt(source, offset), end: positionAt(source, offset + length) };
  return { path: source.path, range };
}

export function startOf(path: string): Place {
  return { path, range: { start: { line: 0, character: 0 }, end: { line: 0, character: 1 } } };
}

export function errorAt({ path, range }: Place, message: string): Problem {
  return { path, range, severity: 'error', message };
}

export function warningAt({ path, range }: Place, message: string): Problem {
  return { path, range, severity: 'warning', message };
}

export function isError(problem: Problem): boolean {
  return problem.severity === 'error';
}

export function failure(first: Problem, ...rest: Problem[]): Parsed<never> {
  return { ok: false, problems: [first, ...rest] };
}

/** `value`, unless there are problems. */
export function unless<T>([first, ...rest]: Problem[], value: T): Parsed<T> {
  return first ? { ok: false, problems: [first, ...rest] } : { ok: true, value };
}

function positionAt(source: Source, offset: number): Position {
  const starts = remember(lineStartsBySource, source, () => [
    0,
    ...Array.from(source.text.matchAll(/\r\n?|\n/g), (match) => match.index + match[0].length),
  ]);
  const line = lastAtOrBefore(starts, offset);
  return { line, character: offset - (starts[line] ?? 0) };
}

/** The index of the last of the ascending `offsets` that is at most `offset`; 0 if there is none. */
export function lastAtOrBefore(offsets: readonly number[], offset: number): number {
  let low = 0;
  for (let high = offsets.length - 1; low < high;) {
    const middle = (low + high + 1) >> 1;
    if ((offsets[middle] ?? Infinity) <= offset) low = middle;
    else high = middle - 1;
  }
  return low;
}

/** `source` with these files among its companions, in place of any of the same path. One with no text is taken out. */
export function withCompanions(source: Source, changed: readonly { path: string; text?: string }[]): Source {
  if (changed.length === 0) return source;
  const { files = [], folders = [], variables = {} } = source.companions ?? {};
  const texts = new Map<string, string | undefined>(
    [...files, ...changed].map(({ path, text }) => [path, text]),
  );
  const kept = [...texts].flatMap(([path, text]) => (text === undefined ? [] : { path, text }));
  return { ...source, companions: { files: kept, folders, variables } };
}
