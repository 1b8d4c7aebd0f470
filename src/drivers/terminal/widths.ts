import type { IUnicodeVersionProvider } from '@xterm/headless';
import { columnsOf } from '../../base/cells';

/** The emulator's own table is from Unicode 6, in which an emoji takes one column. Programs count on two. */
export const WIDTHS: IUnicodeVersionProvider = {
  version: 'current',
  wcwidth: columnsOf,
  /** The lowest bit joins a character to the cell before it, and the next two hold the cell's width. */
  charProperties(code, preceding) {
    const [width, before] = [columnsOf(code), (preceding >> 1) & 3];
    return width === 0 && before > 0 ? (before << 1) | 1 : width << 1;
  },
};
