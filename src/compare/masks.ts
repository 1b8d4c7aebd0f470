import { withoutNewline } from '../session/channels';
import type { Mask } from '../session/schema';
import { compilePattern } from '../session/validate';
import { normaliseInstants } from './instants';

/** Maps a line to a key. Two lines count as equal when their keys are. */
export type LineKey = (line: string) => string;

export const exactly: LineKey = (line) => line;

/* A lone high surrogate is in no output and no fixture, so text cannot imitate a masked span. */
const FENCE = '\ud800';

export function lineKey(masks: readonly Mask[], instants: boolean): LineKey {
  const finish = instants ? normaliseInstants : exactly;
  if (masks.length === 0) return finish;
  const hide = masking(masks, (mask) => `${FENCE}${mask};`);
  return (line) => finish(hide(line));
}

/** A line with the name of each mask in place of what it hides. */
export function namingMasks(masks: readonly Mask[]): (line: string) => string {
  return masking(masks, (mask) => `‹${masks[mask]?.name ?? 'masked'}›`);
}

function masking(masks: readonly Mask[], standIn: (mask: number) => string): (line: string) => string {
  const patterns = masks.map((mask) => compilePattern(mask.pattern, 'g'));
  return (line) => {
    const body = withoutNewline(line);
    return hideMatches(body, patterns, standIn) + line.slice(body.length);
  };
}

/** Every mask sees the real text. Spans that overlap count as one, named after the one that starts first. */
function hideMatches(text: string, patterns: readonly RegExp[], standIn: (mask: number) => string): string {
  const spans = patterns
    .flatMap((pattern, mask) =>
      Array.from(text.matchAll(pattern), (match) => ({
        mask,
        start: match.index,
        end: match.index + match[0].length,
      })),
    )
    .filter((span) => span.end > span.start)
    .sort((a, b) => a.start - b.start || b.end - a.end);
  let key = '';
  let hiddenUntil = 0;
  for (const { mask, start, end } of spans) {
    if (start >= hiddenUntil) key += text.slice(hiddenUntil, start) + standIn(mask);
    hiddenUntil = Math.max(hiddenUntil, end);
  }
  return key + text.slice(hiddenUntil);
}
