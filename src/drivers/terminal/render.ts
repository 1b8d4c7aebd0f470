import type { IBuffer, IBufferCell, IBufferLine } from '@xterm/headless';

/** What a terminal shows at one moment. */
export interface Screen {
  /** The scrollback and then the screen, a line for each newline. */
  text: string;
  /** Its line in `text`, and its column. */
  cursor: [row: number, column: number];
  alternate: boolean;
}

export interface Rendering {
  styles: boolean;
  /** Whether a line holds a value that must not be cut, since it is to become a placeholder. */
  holdsValue(text: string): boolean;
}

const RESET = '\x1b[0m';

/** The lines at the top of the scrollback, which no longer change, so that each is rendered once. */
export class Settled {
  rows = 0;
  lines = 0;
  /** Up to the last line that is not blank. */
  text = '';
  blankLines = 0;

  add(line: string, rows: number): void {
    this.rows += rows;
    this.lines++;
    if (line !== '') this.text += `${'\n'.repeat(this.blankLines)}${line}\n`;
    this.blankLines = line === '' ? this.blankLines + 1 : 0;
  }
}

/**
 * A line that the terminal wrapped is one line again, so that it reads the same however long the scratch folder's
 * path is. A full-screen program fills row after row, so there rows stay apart.
 */
export function render(buffer: IBuffer, cols: number, rendering: Rendering, settled: Settled): Screen {
  const alternate = buffer.type === 'alternate';
  const print = (rows: IBufferLine[]) =>
    rendering.styles ? styledText(rows, cols, buffer.getNullCell()) : plainText(rows, cols);
  const cursorRow = buffer.baseY + buffer.cursorY;
  const lines: string[] = [];
  let cursor: Screen['cursor'] = [0, 0];
  for (let top = settled.rows; top < buffer.length;) {
    const wrapped = rowsFrom(buffer, top);
    const staysWhole = !alternate || wrapped.length === 1 || rendering.holdsValue(plainText(wrapped, cols));
    for (const rows of staysWhole ? [wrapped] : wrapped.map((row) => [row])) {
      if (cursorRow >= top && cursorRow < top + rows.length)
        cursor = [settled.lines + lines.length, (cursorRow - top) * cols + buffer.cursorX];
      top += rows.length;
      // The first row in sight may yet be joined to the line above it.
      if (top < buffer.baseY) settled.add(print(rows), rows.length);
      else lines.push(print(rows));
    }
  }
  const shown = lines.slice(0, lines.findLastIndex((line) => line !== '') + 1);
  const gap = shown.length > 0 ? '\n'.repeat(settled.blankLines) : '';
  return { text: settled.text + gap + shown.map((line) => `${line}\n`).join(''), cursor, alternate };
}

/** The last few lines up to the cursor, without styles. The last has no newline. */
export function textBeforeCursor(buffer: IBuffer, count: number): string {
  const cursorRow = buffer.baseY + buffer.cursorY;
  let text = '';
  for (let y = Math.max(0, cursorRow - count); y <= cursorRow; y++) {
    const row = buffer.getLine(y);
    if (!row?.isWrapped) text += '\n';
    text +=
      (y === cursorRow ? row?.translateToString(false, 0, buffer.cursorX) : row?.translateToString(true)) ??
      '';
  }
  return text;
}

function rowsFrom(buffer: IBuffer, top: number): IBufferLine[] {
  const rows: IBufferLine[] = [];
  // Past its end, the buffer starts over.
  for (let y = top; y < buffer.length; y++) {
    const row = buffer.getLine(y);
    if (!row || (y > top && !row.isWrapped)) break;
    rows.push(row);
  }
  return rows;
}

/** A wide character that does not fit leaves the last cell of its row unused. */
function usedColumns(rows: readonly IBufferLine[], index: number, cols: number): number {
  const isGap =
    rows[index + 1]?.getCell(0)?.getWidth() === 2 && rows[index]?.getCell(cols - 1)?.getChars() === '';
  return isGap ? cols - 1 : cols;
}

function plainText(rows: readonly IBufferLine[], cols: number): string {
  const parts = rows.map((row, index) =>
    row.translateToString(index === rows.length - 1, 0, usedColumns(rows, index, cols)),
  );
  return withoutTrailingBlanks(parts.join(''));
}

function styledText(rows: readonly IBufferLine[], cols: number, cell: IBufferCell): string {
  const runs: { style: string; text: string }[] = [];
  rows.forEach((row, index) => {
    for (let x = 0, end = usedColumns(rows, index, cols); x < end && row.getCell(x, cell); x++) {
      if (cell.getWidth() === 0) continue;
      const [text, last] = [cell.getChars() || ' ', runs.at(-1)];
      const style = cell.isAttributeDefault() ? '' : styleOf(cell);
      if (last?.style === style) last.text += text;
      else runs.push({ style, text });
    }
  });
  // Blanks at the end count only where they can be seen, as in a coloured bar.
  for (let last = runs.at(-1); last && !showsOnBlank(last.style); last = runs.at(-1)) {
    last.text = withoutTrailingBlanks(last.text);
    if (last.text !== '') break;
    runs.pop();
  }
  return runs.map(({ style, text }) => (style === '' ? text : `\x1b[${style}m${text}${RESET}`)).join('');
}

function styleOf(cell: IBufferCell): string {
  const flags = [
    cell.isBold() && 1,
    cell.isDim() && 2,
    cell.isItalic() && 3,
    cell.isUnderline() && 4,
    cell.isBlink() && 5,
    cell.isInverse() && 7,
    cell.isInvisible() && 8,
    cell.isStrikethrough() && 9,
    cell.isOverline() && 53,
  ];
  const foreground = !cell.isFgDefault() && colourCode(30, cell.getFgColor(), cell.isFgRGB());
  const background = !cell.isBgDefault() && colourCode(40, cell.getBgColor(), cell.isBgRGB());
  return [...flags, foreground, background].filter(Boolean).join(';');
}

/** The shortest spelling of a colour. `base` is 30 for text and 40 for its background. */
function colourCode(base: number, colour: number, isRgb: boolean): string {
  if (isRgb) return `${base + 8};2;${colour >> 16};${(colour >> 8) & 255};${colour & 255}`;
  if (colour >= 16) return `${base + 8};5;${colour}`;
  return String(colour < 8 ? base + colour : base + 52 + colour);
}

function showsOnBlank(style: string): boolean {
  return /(?:^|;)(?:[479]|53|4\d|10\d)(?:;|$)/.test(style.replace(/(?<=^|;)38;(?:5;\d+|2;\d+;\d+;\d+)/, ''));
}

function withoutTrailingBlanks(text: string): string {
  let end = text.length;
  while (text[end - 1] === ' ') end--;
  return text.slice(0, end);
}
