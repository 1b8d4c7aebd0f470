import { findGaps } from '../base/align';
import { counted } from '../base/display';
import { groupBy } from '../base/group-by';
import { splitLines, type LineKey } from '../base/lines';
import type { Channel } from './channels';
import type { Region } from './screenshots';

/** A run of changed lines, with no context. Lines keep their newline. */
export interface Hunk {
  /** Counted from 0. A fixture of one step has none. */
  step?: number;
  channel: Channel;
  /** The index, among the channel's expected lines, of the first removed one, or of the one after an insertion. */
  line: number;
  removed: string[];
  added: string[];
  /** Of a screenshot, whose two lines only name these. */
  pictures?: PicturePair;
}

export interface PicturePair {
  /** Absent if its file is missing, or is no PNG. */
  expected?: Uint8Array;
  actual: Uint8Array;
  changedPixels?: number;
  ignore?: readonly Region[];
}

/** Such as "120 pixels changed". */
export function describePictureChange({ expected, changedPixels }: PicturePair): string {
  return expected && changedPixels !== undefined
    ? `${counted(changedPixels, 'pixel')} changed`
    : 'no picture is stored';
}

export function findHunks(channel: Channel, expected: string, actual: string, key: LineKey): Hunk[] {
  if (expected === actual) return [];
  const [before, after] = [splitLines(expected), splitLines(actual)];
  return findGaps(before.map(key), after.map(key)).map(({ from, removed, to, added }) => ({
    channel,
    line: from,
    removed: before.slice(from, from + removed),
    added: after.slice(to, to + added),
  }));
}

/** The expected text of `channel` with its hunks taken in. Lines that are equal under masks stay as recorded. */
export function applyHunks(channel: Channel, expected: string, hunks: readonly Hunk[]): string {
  const lines = splitLines(expected);
  let text = '';
  let next = 0;
  for (const hunk of hunks) {
    if (hunk.channel !== channel) continue;
    text += lines.slice(next, hunk.line).join('') + hunk.added.join('');
    next = hunk.line + hunk.removed.length;
  }
  return text + lines.slice(next).join('');
}

/** The hunks of each step, by its index. */
export function hunksByStep<H extends Hunk>(hunks: readonly H[]): Map<number, H[]> {
  return groupBy(hunks, ({ step = 0 }) => step);
}

/** Such as "stdout", or "stdout of step 2". */
export function describeChannel({ channel, step }: Pick<Hunk, 'channel' | 'step'>): string {
  return step === undefined ? channel : `${channel} of step ${step + 1}`;
}
