import { eastAsianWidth } from 'get-east-asian-width';

/** A character with its combining marks, and the columns that it takes. */
export interface Cell {
  text: string;
  width: number;
}

const ASCII = /^[ -~]*$/;
const CHARACTER = /[^][\p{Mn}\p{Me}\u200d]{0,30}/gu;
const NO_WIDTH = /[\p{Cc}\p{Mn}\p{Me}\u1160-\u11ff]|(?!\u00ad)\p{Cf}/u;
/** Symbols such as ☰, which Unicode 16 made wide. Recorded screens give them one column. */
const KEPT_NARROW = /[\u2630-\u2637\u268a-\u268f\u{1d300}-\u{1d376}]/u;
/** Circled numbers, whose width Unicode leaves open. Recorded screens give them two columns. */
const KEPT_WIDE = /[\u3248-\u324f]/;

/** The columns that a terminal gives to a code point. */
export function columnsOf(code: number): 0 | 1 | 2 {
  if (code >= 0x20 && code < 0x7f) return 1;
  const character = String.fromCodePoint(code);
  if (NO_WIDTH.test(character)) return 0;
  if (KEPT_NARROW.test(character)) return 1;
  return KEPT_WIDE.test(character) ? 2 : eastAsianWidth(code);
}

export function cellsOf(text: string): Cell[] {
  return (text.match(CHARACTER) ?? []).map((each) => ({
    text: each,
    width: columnsOf(each.codePointAt(0) ?? 0) || 1,
  }));
}

export function widthOf(text: string): number {
  return ASCII.test(text) ? text.length : cellsOf(text).reduce((sum, { width }) => sum + width, 0);
}
