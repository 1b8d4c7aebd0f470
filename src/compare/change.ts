import { createHash } from 'node:crypto';
import { findGaps } from '../base/align';
import { findWordGaps } from '../base/words';

export interface Words {
  removed: string;
  added: string;
}

/** What a hunk does, whatever surrounds it. */
export interface Change extends Words {
  /** Depends on nothing but the change, so it is the same in the next call. */
  id: string;
  /** The change without the punctuation and digits that touch it: `Amount`, where the hunk has `Amount:5`. */
  core: Words;
}

type Pair = readonly [removed: string, added: string];

const PART = /[\p{L}\p{M}\p{N}_]+|[ \t]+|./gsu;
const PADDING = /^[ \t]+|(?<![ \t])[ \t]+$/g;
const ID_LENGTH = 10;

/** Past this a hunk is a rewrite, whose words would take far more memory than its text. */
const LONGEST_BY_WORDS = 1_000_000;

export function changeBetween(before: string, after: string): Change {
  if (before.length + after.length > LONGEST_BY_WORDS) {
    const whole = { removed: before, added: after };
    return { id: idOf([`${before.length} `, before, after]), ...whole, core: whole };
  }
  const words = findWordGaps(before, after).map(({ from, removed, to, added }): Pair => [
    before.slice(from, from + removed),
    after.slice(to, to + added),
  ]);
  const core = essential(words.flatMap(changedParts));
  const key = core
    .map((pair) => JSON.stringify(pair))
    .sort()
    .join();
  return { id: idOf([key]), ...inWords(essential(words)), core: inWords(core) };
}

function idOf(texts: readonly string[]): string {
  return texts
    .reduce((hash, text) => hash.update(text), createHash('sha256'))
    .digest('hex')
    .slice(0, ID_LENGTH);
}

function changedParts([before, after]: Pair): Pair[] {
  const [left, right] = [before.match(PART) ?? [], after.match(PART) ?? []];
  return findGaps(left, right).map(({ from, removed, to, added }) => [
    left.slice(from, from + removed).join(''),
    right.slice(to, to + added).join(''),
  ]);
}

/**
 * Each pair once, so that a renamed label is one change on any number of lines. Padding that moves
 * with a word is part of no change, since its width differs from table to table.
 */
function essential(pairs: readonly Pair[]): Pair[] {
  const trimmed = pairs.map(withoutPadding);
  const telling = trimmed.filter((pair) => /[^ \t]/.test(pair.join('')));
  return [
    ...new Map((telling.length > 0 ? telling : trimmed).map((pair) => [JSON.stringify(pair), pair])).values(),
  ];
}

/** A carriage return or a blank line is no padding: it would pass unseen in the group of the word beside it. */
function withoutPadding(pair: Pair): Pair {
  const wholeLines = pair.includes('');
  const bare = (text: string) =>
    (wholeLines ? text.replace(text.endsWith('\n') ? /\n$/ : /^\n/, '') : text).replace(PADDING, '');
  const [removed, added] = [bare(pair[0]), bare(pair[1])];
  return removed === added ? pair : [removed, added];
}

function inWords(pairs: readonly Pair[]): Words {
  const side = (index: 0 | 1) =>
    pairs
      .map((pair) => pair[index])
      .filter(Boolean)
      .join(' … ');
  return { removed: side(0), added: side(1) };
}
