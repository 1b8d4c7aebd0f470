import { offsetsOf } from '../base/lines';
import type { SecretValues } from '../secrets/redactor';
import { hideAcross } from '../secrets/shown';
import type { Look, Span, Style } from './model';
import { applyStyle, STYLE_SEQUENCE } from './styles';

/** From `offset` on, up to the next mark, text looks so. */
export interface Mark extends Pick<Look, 'difference' | 'marked'> {
  offset: number;
}

/** The text of one channel, divided among its events. */
export interface MarkedText {
  parts: string[];
  marks: Mark[];
}

/**
 * The spans of each part, with credentials hidden and controls still in them. The text is read whole, because a
 * colour, an escape sequence or a credential can start in one part and end in another.
 */
export function spansOf(
  { parts, marks }: MarkedText,
  secrets: SecretValues,
  { source, widths, apart }: { source?: Look['source']; widths?: readonly number[]; apart?: boolean },
): Span[][] {
  const text = parts.join('');
  const sequences = text.matchAll(STYLE_SEQUENCE);
  let sequence = sequences.next().value;
  let style: Style = {};
  let nextMark = 0;
  let done = 0;
  const byPart = offsetsOf(parts)
    .slice(1)
    .map((end) => {
      const spans: Span[] = [];
      while (done < end) {
        if (sequence?.index === done) {
          style = applyStyle(style, sequence[1] ?? '');
          done += sequence[0].length;
          sequence = sequences.next().value;
          continue;
        }
        while ((marks[nextMark]?.offset ?? Infinity) <= done) nextMark++;
        const { difference, marked } = marks[nextMark - 1] ?? {};
        const until = Math.min(end, sequence?.index ?? end, marks[nextMark]?.offset ?? end);
        spans.push({ ...style, source, difference, marked, text: text.slice(done, until) });
        done = until;
      }
      return spans;
    });
  hideAcross(byPart.flat(), secrets, { raw: text, widths, apart });
  return byPart;
}
