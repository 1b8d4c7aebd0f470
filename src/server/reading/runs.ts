import type { Span } from '../../player/model';
import { spansOf } from '../../player/spans';

/** Recorded text in one style. It has yet to pass through `visible`. */
export type Run = Span;

/** The runs of each part of a stream, with credentials hidden. */
export function runsOf(parts: string[]): Run[][] {
  return spansOf({ parts, marks: [] }, new Map(), { apart: true });
}
