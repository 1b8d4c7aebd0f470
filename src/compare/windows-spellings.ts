import { inLineEndsOf, isText } from '../base/line-ends';
import type { Texts } from './numbered';

const AFTER_FOLDER = /(?<=\$\{retake\.(?:root|work|tmp)\w*\})[\\/].*/;

/**
 * Output on Windows has been given LF, and "/" after a placeholder. A fixture may have CRLF or "\" there all the same,
 * as when the program prints them everywhere. Those lines are equal, and so a bless leaves them alone.
 */
export function allowWindowsSpellings(text: Texts): void {
  const { before, after, key } = text;
  if (!isText(before) || !isText(after)) return;
  text.after = inLineEndsOf(before, after);
  text.key = (line) =>
    key(line.replace(/\r+\n$/, '\n').replace(AFTER_FOLDER, (rest) => rest.replace(/\\+/g, '/')));
}
