import { isDeepStrictEqual } from 'node:util';
import { escapeRegExp } from '../base/patterns';
import { printValue, type Value, type ValuePath } from '../base/values';
import type { Difference } from '../model/amendment';
import type { Mask } from '../model/schema';
import { findDifferences, fingerprintOf } from './fields';
import { lineKey } from './masks';
import type { Allowance } from './result';
import { suggestMasks } from './suggest-masks';

/** A field of one request, as one replay sent it. */
export interface SentField extends Difference {
  peer: string;
  eventIndex: number;
}

export interface Variation {
  /** Those that differ from run to run. */
  varying: SentField[];
  allowance: Allowance;
  /** Whether the requests differ from the recorded ones in nothing else. */
  isAll: boolean;
}

/**
 * What varies among the fields that differ from the recording in two whole replays, and in an `earlier` one that
 * ended at its first difference. Values are compared as sets, since calls made at once may change places.
 */
export function findVariation(
  [one, other]: readonly [SentField[], SentField[]],
  earlier: readonly SentField[],
  masks: readonly Mask[],
): Variation {
  const key = lineKey(masks, false);
  const valueOf = ({ peer, path, after }: SentField) =>
    JSON.stringify([
      peer,
      path,
      after === undefined || fingerprintOf(nest(path, after), { ignore: [], key }),
    ]);
  const [inOne, inOther] = [new Set(one.map(valueOf)), new Set(other.map(valueOf))];
  const all = [...one, ...other, ...earlier];
  const varying = all.filter(
    (each) => isToday(each) || !inOne.has(valueOf(each)) || !inOther.has(valueOf(each)),
  );

  const allowance: Allowance = { ignore: {}, masks: [] };
  let allowed = key;
  const remains = ({ peer, path, before, after }: SentField) =>
    findDifferences(nest(path, before), nest(path, after), {
      ignore: allowance.ignore[peer] ?? [],
      key: allowed,
    }).length > 0;
  const done = new Set<string>();
  for (const field of varying) {
    const place = JSON.stringify([field.eventIndex, field.path]);
    if (done.has(place) || !remains(field)) continue;
    done.add(place);
    const ofRequest = all.filter(({ eventIndex }) => eventIndex === field.eventIndex);
    const found = masksFor(field, ofRequest, [...masks, ...allowance.masks]);
    allowance.masks.push(
      ...found.filter((mask) => !allowance.masks.some((each) => isDeepStrictEqual(each, mask))),
    );
    allowed = lineKey([...masks, ...allowance.masks], false);
    if (found.length === 0) (allowance.ignore[field.peer] ??= []).push(entryFor(field, ofRequest));
  }
  return { varying, allowance, isAll: !all.some(remains) };
}

/** Whether two replays within one second may both have had it from the clock. */
export function mayBeTime({ after }: Difference): boolean {
  return /\d:\d\d:\d|\d{10}|\dT\d{6}/.test(printValue(after));
}

/** The day and the minute move on too slowly for two replays to show it. */
function isToday({ before, after }: Difference): boolean {
  const [old, now] = [printValue(before), printValue(after)];
  const today = new Date().toISOString().slice(0, 10);
  const digitless = (text: string) => text.replace(/\d+/g, '0');
  return !mayBeTime({ path: [], before, after }) && now.includes(today) && digitless(old) === digitless(now);
}

/** A path, an argument or a line of text is a single field, which an `ignore` would take whole. */
function masksFor(field: SentField, ofRequest: readonly SentField[], known: readonly Mask[]): Mask[] {
  const { path, before, after } = field;
  if (typeof before !== 'string' || typeof after !== 'string') return [];
  const sent = ofRequest.flatMap((each) =>
    isDeepStrictEqual(each.path, path) && typeof each.after === 'string' ? [each.after] : [],
  );
  const others = sent.filter((each) => each !== after);
  if (path[0] === 'path') return segmentMasks(after, others.length > 0 ? others : [before]);
  if (path[0] !== 'text' && path[0] !== 'args') return [];
  const hunks = [before, ...others].map((each) => ({
    channel: 'stdout' as const,
    line: 0,
    removed: [each],
    added: [after],
  }));
  const settles = (masks: readonly Mask[]) => {
    const key = lineKey([...known, ...masks], false);
    return [before, ...others].every((each) => key(each) === key(after));
  };
  const guesses = [suggestMasks(hunks, known, false), tokenMasks(after, others), suggestMasks(hunks, known)];
  return guesses.find(settles) ?? [];
}

/** A body is often one line of markup with no spaces, in which a word would take steady values with it. */
function tokenMasks(line: string, others: readonly string[]): Mask[] {
  const TOKEN = String.raw`[^\s"<>&,;]+`;
  const [parts = [], ...rest] = [line, ...others].map((each) => each.split(new RegExp(`(${TOKEN})`)));
  const isSteady = (at: number) => rest.every((other) => other[at] === parts[at]);
  if (rest.some(({ length }) => length !== parts.length)) return [];
  return parts.flatMap((_, at) =>
    at > 2 && !isSteady(at) && isSteady(at - 1) && isSteady(at - 2)
      ? [{ name: 'value', pattern: TOKEN, after: parts.slice(at - 2, at).join('') }]
      : [],
  );
}

/** Each is tied to the whole of the path, so it hides nothing in the output or in another route. */
function segmentMasks(path: string, others: readonly string[]): Mask[] {
  const ANY = '[^/]+';
  const segments = path
    .split('/')
    .map((each, at) => (others.every((other) => other.split('/')[at] === each) ? escapeRegExp(each) : ANY));
  return segments.flatMap((segment, at) => {
    const [lead, rest] = [
      [...segments.slice(0, at), ''].join('/'),
      ['', ...segments.slice(at + 1)].join('/'),
    ];
    return segment === ANY ? [{ name: 'segment', pattern: `(?<=^${lead})${ANY}(?=${rest}$)` }] : [];
  });
}

function entryFor({ path, before }: SentField, ofRequest: readonly SentField[]): string {
  if (path.length === 1) return `$.${String(path[0])}`;
  const siblings = ofRequest.filter(
    (each) =>
      isDeepStrictEqual(each.path.slice(0, -1), path.slice(0, -1)) && each.path.at(-1) !== path.at(-1),
  );
  // In a list, several items vary or change places. In an object, the key itself is what varies.
  const isAny =
    typeof path.at(-1) === 'number'
      ? siblings.length > 0
      : before === undefined && siblings.some((each) => each.after === undefined);
  const steps = path.slice(0, -1).map((step) => (typeof step === 'number' ? '*' : step));
  return [...steps, isAny ? '*' : path.at(-1)].join('.');
}

/** A value that has nothing but `value`, at `path`. */
function nest([step, ...rest]: ValuePath, value: Value | undefined): Value {
  const inner = rest.length > 0 ? nest(rest, value) : value;
  return new Map(inner === undefined ? [] : [[String(step), inner]]);
}
