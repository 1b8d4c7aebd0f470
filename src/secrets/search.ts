import { remember } from '../base/remember';
import { SHORTEST_SECRET } from './spellings';

export interface Span {
  from: number;
  to: number;
}

export interface Replacement extends Span {
  text: string;
}

/** A value such as "secret" is not to be found in a placeholder. */
const PLACEHOLDER = /\$\{secret\.[\w#]+\}/y;
const DOLLAR = 0x24;

/** Finds any of many texts in one pass, at a cost that does not grow with their number. */
export class Search<T> {
  /** With `fits`, a text counts only where one of those sticky patterns matches. */
  private readonly entries = new Map<string, { item: T; fits?: RegExp[] }>();
  /** Of the texts that start alike, longest first. */
  private readonly lengths = new Map<number, number[]>();
  /** The texts that count wherever they stand, by their first four characters and by each shorter start. */
  private readonly byStart = new Map<string, Set<string>>();
  longest = 0;

  /** A text keeps its first item. */
  add(text: string, item: T, fit?: RegExp): void {
    if (text.length < SHORTEST_SECRET) return;
    const entry = remember(this.entries, text, () => ({ item, fits: [] }));
    if (!fit) entry.fits = undefined;
    else if (!entry.fits?.some(({ source }) => source === fit.source)) entry.fits?.push(fit);
    for (let length = 1; !fit && length <= SHORTEST_SECRET; length++)
      remember(this.byStart, text.slice(0, length), () => new Set<string>()).add(text);
    const lengths = remember(this.lengths, startAt(text, 0), (): number[] => []);
    if (!lengths.includes(text.length)) lengths.push(text.length);
    lengths.sort((a, b) => b - a);
    this.longest = Math.max(this.longest, text.length);
  }

  itemOf(text: string): T | undefined {
    return this.entries.get(text)?.item;
  }

  /** Those that count wherever they stand. */
  texts(): string[] {
    return [...this.entries].flatMap(([text, { fits }]) => (fits ? [] : text));
  }

  /** The first offset, from `from` on, at which more text could complete one; the text's length if there is none. */
  startOfOpen(text: string, from: number): number {
    for (let at = Math.max(from, text.length - this.longest + 1); at < text.length; at++) {
      const rest = text.slice(at);
      for (const each of this.byStart.get(rest.slice(0, SHORTEST_SECRET)) ?? [])
        if (each.length > rest.length && each.startsWith(rest)) return at;
    }
    return text.length;
  }

  /** From the left, and the longest at each place. */
  find(text: string, except?: T): (Span & { item: T })[] {
    const found: (Span & { item: T })[] = [];
    if (this.entries.size === 0) return found;
    const matchesAt = (pattern: RegExp, offset: number) => {
      pattern.lastIndex = offset;
      return pattern.test(text);
    };
    for (let from = 0; from + SHORTEST_SECRET <= text.length; from++) {
      if (text.charCodeAt(from) === DOLLAR && matchesAt(PLACEHOLDER, from)) {
        from = PLACEHOLDER.lastIndex - 1;
        continue;
      }
      const lengths = this.lengths.get(startAt(text, from));
      if (!lengths) continue;
      for (const length of lengths) {
        const entry =
          from + length <= text.length ? this.entries.get(text.slice(from, from + length)) : undefined;
        if (!entry || entry.item === except || entry.fits?.every((fit) => !matchesAt(fit, from))) continue;
        found.push({ from, to: from + length, item: entry.item });
        from += length - 1;
        break;
      }
    }
    return found;
  }
}

/** Four characters as one small integer. */
function startAt(text: string, at: number): number {
  return (
    ((text.charCodeAt(at) & 127) << 21) |
    ((text.charCodeAt(at + 1) & 127) << 14) |
    ((text.charCodeAt(at + 2) & 127) << 7) |
    (text.charCodeAt(at + 3) & 127)
  );
}

/** `text` with each span's replacement. Of two that overlap, the one that starts first counts, or else the longer. */
export function replaceSpans(text: string, spans: readonly Replacement[]): string {
  let [result, done] = ['', 0];
  for (const span of spans.toSorted((a, b) => a.from - b.from || b.to - a.to)) {
    if (span.from < done) continue;
    result += text.slice(done, span.from) + span.text;
    done = span.to;
  }
  return result + text.slice(done);
}
