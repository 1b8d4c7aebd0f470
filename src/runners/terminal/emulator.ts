import type { Terminal } from '@xterm/headless';
import { MAX_SCROLLBACK_ROWS } from '../../session/limits';
import type { Size } from '../../session/terminal';
import { render, textBeforeCursor } from './render';
import type { Rendering, Screen } from './render';
import { WIDTHS } from './widths';

/** The text, the background and the cursor, by the number of their query. The same for everyone: white on black. */
const COLOURS = { 10: 'ffff/ffff/ffff', 11: '0000/0000/0000', 12: 'ffff/ffff/ffff' };
const CELL_PIXELS = { width: 8, height: 16 };
const PROMPT_ROWS = 6;

/** Draws a program's output as a terminal would, and answers its queries. */
export class Emulator {
  private readonly terminal: Terminal;
  private drawn = Promise.resolve();
  private rendered: Screen | undefined;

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
    const answers = (text: string | undefined) => {
      if (text !== undefined) answer(text);
      return text !== undefined;
    };
    for (const [code, colour] of Object.entries(COLOURS)) {
      terminal.parser.registerOscHandler(Number(code), (data) =>
        answers(data === '?' ? `\x1b]${code};rgb:${colour}\x1b\\` : undefined),
      );
    }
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
    this.drawn = new Promise((resolve) =>
      this.terminal.write(chunk, () => {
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
    this.rendered = undefined;
  }

  screen(): Screen {
    return (this.rendered ??= render(this.terminal.buffer.active, this.terminal.cols, this.rendering));
  }

  beforeCursor(): string {
    return textBeforeCursor(this.terminal.buffer.active, PROMPT_ROWS);
  }

  dispose(): void {
    this.terminal.dispose();
  }
}
