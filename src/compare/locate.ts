import { contentNode, eventsOfChannel, offsetsOf, piecesOf, splitLines } from '../session/channels';
import type { Channel } from '../session/channels';
import { placeOfExit } from '../session/exit';
import type { Fixture } from '../session/fixture';
import { lastAtOrBefore, placeOf } from '../session/source';
import type { Range } from '../session/source';
import { byChannel } from './hunks';
import type { Hunk } from './hunks';

export interface LocatedHunk extends Hunk {
  /** The fixture's strings that the hunk replaces; for an insertion, the one that it follows. */
  range: Range;
  /** For each removed line, the string in which it ends. */
  lineRanges: Range[];
  /** Unchanged lines around it, none shared with a neighbouring hunk. */
  before: string[];
  after: string[];
}

const CONTEXT_LINES = 2;

export function locateHunks(fixture: Fixture, hunks: readonly Hunk[]): LocatedHunk[] {
  return [...byChannel(hunks)].flatMap(([channel, ofChannel]) =>
    locateInChannel(fixture, channel, ofChannel),
  );
}

function locateInChannel(fixture: Fixture, channel: Channel, hunks: readonly Hunk[]): LocatedHunk[] {
  const pieces = piecesOf(fixture, channel);
  const texts = pieces.map((piece) => piece.text);
  const pieceOffsets = offsetsOf(texts).slice(0, -1);
  const lines = splitLines(texts.join(''));
  const lineOffsets = offsetsOf(lines);
  const rangeAt = (offset: number): Range => {
    const [event] = pieces.length === 0 ? eventsOfChannel(fixture, channel) : [];
    const node = event ? contentNode(fixture, event) : pieces[lastAtOrBefore(pieceOffsets, offset)]?.node;
    return (node ? placeOf(fixture.source, node) : placeOfExit(fixture)).range;
  };
  const endOfLine = (line: number) => rangeAt((lineOffsets[line + 1] ?? 0) - 1);

  let shownUntil = 0;
  return hunks.map((hunk, index) => {
    const end = hunk.line + hunk.removed.length;
    const last = endOfLine(end - 1);
    const first = hunk.removed.length > 0 ? rangeAt(lineOffsets[hunk.line] ?? 0) : last;
    const before = lines.slice(Math.max(shownUntil, hunk.line - CONTEXT_LINES), hunk.line);
    shownUntil = Math.min(end + CONTEXT_LINES, hunks[index + 1]?.line ?? lines.length);
    return {
      ...hunk,
      range: { start: first.start, end: last.end },
      lineRanges: hunk.removed.map((_, offset) => endOfLine(hunk.line + offset)),
      before,
      after: lines.slice(end, shownUntil),
    };
  });
}
