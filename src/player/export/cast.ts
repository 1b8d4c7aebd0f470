import { advance } from '../grid';
import type { Colour, Row, Span, Timeline } from '../model';
import { styleOf } from '../palette';
import { ATTRIBUTE_CODES } from '../styles';
import { captionsOf } from './captions';
import { onTerminal, sizeOf } from './viewport';

const CSI = '\x1b[';

type CastEvent = [at: number, code: 'o' | 'm' | 'r', data: string];

/** asciicast v2. It is drawn from the frames, so its only escape sequences are Retake's own. */
export function printCast(timeline: Timeline): string {
  const frames = onTerminal(timeline);
  const start = frames[0]?.size ?? sizeOf(timeline);
  const events: CastEvent[] = [];
  const rows: Row[] = [];
  let [size, cursorRow] = [start, 0];
  for (const frame of frames) {
    const resized = frame.size.cols !== size.cols || frame.size.rows !== size.rows;
    size = frame.size;
    if (resized) events.push([frame.at, 'r', `${size.cols}x${size.rows}`]);
    const [oldTop, oldLength] = [Math.max(0, rows.length - size.rows), rows.length];
    advance(rows, frame);
    const [top, last] = [Math.max(0, rows.length - size.rows), Math.max(0, rows.length - 1)];
    // Going on from a row in sight lets the terminal scroll, and so keep its scrollback.
    const resumed = Math.min(frame.keep, oldLength - 1, rows.length - 1);
    const continues = !resized && resumed >= oldTop && top >= oldTop;
    const from = continues ? resumed : top;
    const clear = `${continues ? move(from - cursorRow, 0) : `${CSI}H`}${CSI}J`;
    const drawn = rows.slice(from).map((row) => row.map(printSpan).join(''));
    const cursor = frame.cursor && frame.cursor[0] >= top ? frame.cursor : undefined;
    cursorRow = cursor?.[0] ?? last;
    const parked = cursor ? `${move(cursorRow - last, cursor[1])}${CSI}?25h` : `${CSI}?25l`;
    events.push([frame.at, 'o', clear + drawn.join('\r\n') + parked]);
  }
  for (const { at, label } of captionsOf(timeline)) events.push([at, 'm', label]);
  // A player leaves its terminal as the cast does.
  events.push([timeline.duration, 'o', `${CSI}?25h`]);

  const header = { version: 2, width: start.cols, height: start.rows, title: timeline.command };
  const lines = events.sort((a, b) => a[0] - b[0]).map(([at, ...rest]) => [at / 1000, ...rest]);
  return [header, ...lines].map((line) => `${JSON.stringify(line)}\n`).join('');
}

/** By rows and not to one, since asciinema plays in a terminal of whatever height it finds. */
function move(rows: number, column: number): string {
  const vertical = rows === 0 ? '' : `${CSI}${Math.abs(rows)}${rows < 0 ? 'A' : 'B'}`;
  return `${vertical}${CSI}${column + 1}G`;
}

function printSpan(span: Span): string {
  const style = styleOf(span);
  const codes = [
    ...Object.entries(ATTRIBUTE_CODES).flatMap(([name, code]) =>
      style[name as keyof typeof ATTRIBUTE_CODES] ? code : [],
    ),
    ...colourCodes(style.foreground, 30),
    ...colourCodes(style.background, 40),
  ];
  return codes.length > 0 ? `${CSI}${codes.join(';')}m${span.text}${CSI}0m` : span.text;
}

function colourCodes(colour: Colour | undefined, base: number): number[] {
  if (colour === undefined) return [];
  if (typeof colour === 'number') return [colour < 8 ? base + colour : base + 60 + colour - 8];
  return [base + 8, 2, ...[1, 3, 5].map((at) => parseInt(colour.slice(at, at + 2), 16))];
}
