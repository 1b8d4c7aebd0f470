import type { IUnicodeVersionProvider } from '@xterm/headless';

const NO_WIDTH = /[\p{Cc}\p{Mn}\p{Me}\u1160-\u11ff]|(?!\u00ad)\p{Cf}/u;
/** Emoji, but for the halves of a flag, and the East Asian wide blocks. */
const WIDE =
  /(?!\p{RI})\p{Emoji_Presentation}|[\u1100-\u115f\u2329\u232a\u2e80-\u303e\u3041-\ua4cf\ua960-\ua97f\uac00-\ud7a3\uf900-\ufaff\ufe10-\ufe19\ufe30-\ufe6f\uff01-\uff60\uffe0-\uffe6\u{16fe0}-\u{1b2ff}\u{1f200}-\u{1f2ff}\u{20000}-\u{3fffd}]/u;

function widthOf(code: number): 0 | 1 | 2 {
  if (code >= 0x20 && code < 0x7f) return 1;
  const character = String.fromCodePoint(code);
  if (NO_WIDTH.test(character)) return 0;
  return WIDE.test(character) ? 2 : 1;
}

/** The emulator's own table is from Unicode 6, in which an emoji takes one column. Programs count on two. */
export const WIDTHS: IUnicodeVersionProvider = {
  version: 'current',
  wcwidth: widthOf,
  /** The lowest bit joins a character to the cell before it, and the next two hold the cell's width. */
  charProperties(code, preceding) {
    const [width, before] = [widthOf(code), (preceding >> 1) & 3];
    return width === 0 && before > 0 ? (before << 1) | 1 : width << 1;
  },
};
