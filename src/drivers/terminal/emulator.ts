import { StringDecoder } from 'node:string_decoder';
import type { Terminal } from '@xterm/headless';
import { MAX_SCROLLBACK_ROWS } from '../../base/limits';
import type { Size } from '../../model/terminal';
import type { TerminalState } from '../../model/terminal-schema';
import type { LineMode } from '../../os/line-mode';
import { drawnText } from './drawn-text';
import { render, Settled, textBeforeCursor, type Rendering, type Screen } from './render';
import { watchStates } from './states';
import { WIDTHS } from './widths';

/** The text, the background and the cursor, by the number of their query. The same for everyone: white on black. */
const COLOURS = { 10: 'ffff/ffff/ffff', 11: '0000/0000/0000', 12: 'ffff/ffff/ffff' };
const CELL_PIXELS = { width: 8, height: 16 };
const PROMPT_ROWS = 6;
/** Of a wrapped line that reaches into sight, so much is read above the screen. */
const MOST_CELLS_ABOVE = 8000;
/** The last letters of the sequences that the emulator carries out once for each of their count, without a break. */
const REPEATED = ['b', 'I', 'L', 'M', 'S', 'T', 'Z'];
export const MAX_REPEATS = 65_535;

/** Draws a program's output as a terminal would, and answers its queries. */
export class Emulator {
  /** A sequence had a count above the limit, and was not carried out. */
  overcounted = false;
  /** How the terminal differs from a new one. */
  readonly states: (line: LineMode | undefined) => TerminalState[];
  private readonly terminal: Terminal;
  /** The emulator's own decoder drops bytes that are not UTF-8, so nothing would show that they came. */
  private readonly decoder = new StringDecoder('utf8');
  private drawn = Promise.resolve();
  private rendered: Screen | undefined;
  private settled = new Settled();
  private output = '';

  constructor(
    create: typeof Terminal,
    size: Size,
    private readonly rendering: Rendering,
    answer: (text: string) => void,
  ) {
    const terminal = (this.terminal = new create({
      ...size,
      scrollback: MAX_SCROLLBACK_ROWS,
      allowProposedApi: true,
      logLevel: 'off',
      windowOptions: { getWinSizeChars: true, getWinSizePixels: true, getCellSizePixels: true },
    }));
    terminal.unicode.register(WIDTHS);
    terminal.unicode.activeVersion = WIDTHS.version;
    terminal.onData(answer);
    this.states = watchStates(terminal);
    const forgetScrollback = () => {
      this.settled = new Settled();
      return false;
    };
    for (const prefix of [undefined, '?'])
      terminal.parser.registerCsiHandler(
        { prefix, final: 'J' },
        ([part]) => part === 3 && forgetScrollback(),
      );
    terminal.parser.registerEscHandler({ final: 'c' }, forgetScrollback);
    const answers = (text: string | undefined) => {
      if (text !== undefined) answer(text);
      return text !== undefined;
    };
    for (const [code, colour] of Object.entries(COLOURS)) {
      terminal.parser.registerOscHandler(Number(code), (data) =>
        answers(data === '?' ? `\x1b]${code};rgb:${colour}\x1b\\` : undefined),
      );
    }
    for (const final of REPEATED)
      terminal.parser.registerCsiHandler(
        { final },
        ([count]) => (this.overcounted ||= Number(count) > MAX_REPEATS),
      );
    terminal.parser.registerCsiHandler({ prefix: '>', final: 'q' }, () => answers('\x1bP>|Retake\x1b\\'));
    terminal.parser.registerCsiHandler({ final: 't' }, ([query]) => {
      const { width, height } = CELL_PIXELS;
      if (query === 14) return answers(`\x1b[4;${terminal.rows * height};${terminal.cols * width}t`);
      return answers(query === 16 ? `\x1b[6;${height};${width}t` : undefined);
    });
  }

  get applicationCursor(): boolean {
    return this.terminal.modes.applicationCursorKeysMode;
  }

  get alternate(): boolean {
    return this.terminal.buffer.active.type === 'alternate';
  }

  /** Those of the scrollback too. */
  get rowCount(): number {
    return this.terminal.buffer.active.length;
  }

  /** Its first lines are being lost, and would go uncompared. */
  get overflows(): boolean {
    return this.terminal.buffer.normal.baseY >= MAX_SCROLLBACK_ROWS;
  }

  write(chunk: Buffer): void {
    const text = this.decoder.write(chunk);
    // The emulator takes an empty text for the end of its queue.
    if (text === '') return;
    this.output += text;
    this.drawn = new Promise((resolve) =>
      this.terminal.write(text, () => {
        this.rendered = undefined;
        resolve();
      }),
    );
  }

  /** Settles when all that was written before the call has been drawn. */
  caughtUp(): Promise<void> {
    return this.drawn;
  }

  resize({ cols, rows }: Size): void {
    this.terminal.resize(cols, rows);
    [this.rendered, this.settled] = [undefined, new Settled()];
  }

  screen(): Screen {
    const settled = this.alternate ? new Settled() : this.settled;
    return (this.rendered ??= render(
      this.terminal.buffer.active,
      this.terminal.cols,
      this.rendering,
      settled,
    ));
  }

  /** The screen without its scrollback, with styles. A wrapped line that is partly in sight comes whole. */
  inSight(): Screen & { size: Size } {
    const { buffer, cols, rows } = this.terminal;
    const above = new Settled();
    const highest = Math.max(0, buffer.active.baseY - MOST_CELLS_ABOVE / cols);
    above.rows = buffer.active.baseY;
    while (above.rows > highest && buffer.active.getLine(above.rows)?.isWrapped) above.rows--;
    return {
      ...render(buffer.active, cols, { ...this.rendering, styles: true }, above),
      size: { cols, rows },
    };
  }

  /** All the text that it was given, whether or not that is still there. */
  allDrawn(): string {
    return drawnText(this.output);
  }

  beforeCursor(): string {
    return textBeforeCursor(this.terminal.buffer.active, PROMPT_ROWS);
  }

  dispose(): void {
    this.terminal.dispose();
  }
}
