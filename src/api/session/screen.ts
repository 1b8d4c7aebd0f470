import { stripVTControlCharacters } from 'node:util';
import { widthOf } from '../../base/cells';
import { splitLines } from '../../base/lines';
import { DEFAULT_SIZE, type View } from '../../model/terminal';
import { hideCredentials } from '../../secrets/well-known';

/** No line has blanks at its end. `toCursor` keeps those before the cursor, with which a prompt may end. */
export function textOfView({ text, cursor }: View, toCursor = false): string {
  const lines = stripVTControlCharacters(text)
    .split('\n')
    .map((line) => line.trimEnd());
  const shown = lines.slice(0, lines.findLastIndex((line) => line !== '') + 1);
  const [row = -1, column = 0] = (toCursor && cursor) || [];
  return shown
    .map((line, index) => (index === row ? line + ' '.repeat(Math.max(0, column - widthOf(line))) : line))
    .join('\n');
}

/** A program on pipes has no screen, so it gets one of the usual size. */
export function viewOfOutput(output: string): View {
  return { text: splitLines(hideCredentials(output)).slice(-DEFAULT_SIZE.rows).join(''), size: DEFAULT_SIZE };
}
