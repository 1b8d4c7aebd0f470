import { widthOf } from '../../base/cells';
import { excerpt } from '../../base/display';
import { rowsAt } from '../grid';
import { escapeMarkup } from '../markup';
import type { Frame, Row, Size, Span, Timeline } from '../model';
import { hexOf, PALETTE, styleOf } from '../palette';
import { onTerminal } from './viewport';

const [FONT_SIZE, CELL_WIDTH, CELL_HEIGHT, BASELINE] = [15, 9, 20, 15];
const [MARGIN, BAR] = [16, 36];
const FONTS = "'DejaVu Sans Mono', Menlo, 'Cascadia Mono', Consolas, monospace";
const MOST_PIPE_ROWS = 500;
/** Each is placed by itself, so that neither a font's own width nor a fallback font can shift a column. */
const WORD = /[!-~]+|[^ -~][\p{Mn}\p{Me}\u200d]*/gu;

export interface Picture {
  title: string;
  /** At the right of the title. */
  caption?: string;
  size: Size;
  rows: readonly Row[];
  cursor?: Frame['cursor'];
}

/** The screen of one frame. A session on pipes has no screen, so its picture grows with its text. */
export function printScreen(timeline: Timeline, index: number): string {
  const frames = onTerminal(timeline);
  const frame = frames[index];
  if (!frame) throw new Error(`the timeline has no frame ${index}`);
  const rows = rowsAt(frames, index);
  const title = timeline.command;
  if (timeline.frames[index]?.size) return printPicture({ ...frame, title, rows });
  if (rows.at(-1)?.length === 0) rows.pop();
  const size = { cols: frame.size.cols, rows: Math.min(rows.length, MOST_PIPE_ROWS) };
  const caption = rows.length > size.rows ? `last ${size.rows} of ${rows.length} rows` : undefined;
  return printPicture({ title: timeline.name, caption, size, rows });
}

/** The last rows that `size` holds, on a canvas that may be larger. */
export function printPicture({ title, caption = '', size, rows, cursor }: Picture, canvas = size): string {
  const width = canvas.cols * CELL_WIDTH + 2 * MARGIN + (canvas.cols % 2);
  const height = canvas.rows * CELL_HEIGHT + 2 * MARGIN + BAR;
  const top = Math.max(0, rows.length - size.rows);
  const note = caption && excerpt(caption, Math.ceil(canvas.cols / 2));
  const heading = excerpt(title, Math.max(2, canvas.cols - widthOf(note) - 2));
  const block = cursor && cursor[0] >= top && cellBox(cursor[0] - top, cursor[1], 1);
  return [
    `<svg xmlns="http://www.w3.org/2000/svg" width="${width}" height="${height}" viewBox="0 0 ${width} ${height}" role="img" font-family="${FONTS}" font-size="${FONT_SIZE}" xml:space="preserve">`,
    `<title>${escapeMarkup(title)}</title>`,
    `<rect width="${width}" height="${height}" fill="${PALETTE.background}"/>`,
    `<rect width="${width}" height="${BAR}" fill="${PALETTE.bar}"/>`,
    `<text x="${MARGIN}" y="23" font-size="13" fill="${PALETTE.muted}">${escapeMarkup(heading)}</text>`,
    note &&
      `<text x="${width - MARGIN}" y="23" font-size="13" text-anchor="end" fill="${hexOf(6) ?? ''}">${escapeMarkup(note)}</text>`,
    `<g transform="translate(${MARGIN} ${BAR + MARGIN})">`,
    ...rows.slice(top).map(printRow),
    block && `<rect ${block} fill="${PALETTE.foreground}" opacity="0.5"/>`,
    '</g>',
    '</svg>\n',
  ]
    .filter(Boolean)
    .join('\n');
}

function printRow(row: Row, index: number): string {
  let column = 0;
  const placed = row.map((span) => {
    const start = column;
    column += widthOf(span.text);
    return printSpan(span, index, start);
  });
  return placed.join('');
}

function printSpan(span: Span, row: number, column: number): string {
  const style = styleOf(span);
  const [ink = PALETTE.foreground, printedScreen] = style.inverse
    ? [hexOf(style.background) ?? PALETTE.background, hexOf(style.foreground) ?? PALETTE.foreground]
    : [hexOf(style.foreground), hexOf(style.background)];
  const width = widthOf(span.text);
  const y = row * CELL_HEIGHT;
  const rule = (offset: number) =>
    `<rect x="${column * CELL_WIDTH}" y="${y + offset}" width="${width * CELL_WIDTH}" height="1" fill="${ink}"/>`;
  let [done, at] = [0, column];
  const words = Array.from(span.text.matchAll(WORD), ({ 0: word, index }) => {
    const gap = span.text.slice(done, index);
    const x = (at + gap.length) * CELL_WIDTH;
    [done, at] = [index + word.length, at + gap.length + widthOf(word)];
    return `${gap}<tspan x="${x}">${escapeMarkup(word)}</tspan>`;
  });
  const attributes = [
    `y="${y + BASELINE}" fill="${ink}"`,
    style.bold && 'font-weight="bold"',
    style.italic && 'font-style="italic"',
    style.dim && 'opacity="0.6"',
  ];
  return [
    printedScreen && `<rect ${cellBox(row, column, width)} fill="${printedScreen}"/>`,
    words.length > 0 && `<text ${attributes.filter(Boolean).join(' ')}>${words.join('')}</text>`,
    style.underline && rule(BASELINE + 2),
    style.struck && rule(CELL_HEIGHT / 2),
  ]
    .filter(Boolean)
    .join('');
}

function cellBox(row: number, column: number, width: number): string {
  return `x="${column * CELL_WIDTH}" y="${row * CELL_HEIGHT}" width="${width * CELL_WIDTH}" height="${CELL_HEIGHT}"`;
}
