import { findGaps } from '../base/align';
import { splitLines, type LineKey } from '../base/lines';
import type { Channel } from './channels';

/** A run of changed lines, with no context. Lines keep their newline. */
export interface Hunk {
  channel: Channel;
  /** The index, among the channel's expected lines, of the first removed one, or of the one after an insertion. */
  line: number;
  removed: string[];
  added: string[];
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
