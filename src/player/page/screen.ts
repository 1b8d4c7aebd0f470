import { advance, rowsAt } from '../grid';
import type { Frame, Row, Size } from '../model';
import { box, button, element, fragment, inline, scrollWithin } from './dom';
import { drawRow } from './rows';

/** More rows than this at once would make scrubbing slow. */
const PAGE = 500;
const MARGIN_PX = 60;

/** One terminal. */
export class Screen {
  readonly view: HTMLElement;
  private readonly sheet = box('sheet');
  private readonly drawn = new WeakMap<Row, HTMLElement>();
  private rows: Row[] = [];
  private index = -1;
  private start = 0;

  /** No more of the terminal is drawn than `used`, so that its text can be larger. */
  constructor(
    private readonly frames: readonly Frame[],
    private readonly used: Size,
    label: string,
    private readonly startsAtTop: boolean,
  ) {
    const attributes = { class: 'screen', tabindex: '0', role: 'region', 'aria-label': label };
    this.view = element('div', attributes, this.sheet);
    this.view.classList.toggle('grid', frames[0]?.size !== undefined);
  }

  show(index: number): void {
    const frame = this.frames[index];
    if (!frame || index === this.index) return;
    if (index < this.index) this.rows = rowsAt(this.frames, index);
    else for (const due of this.frames.slice(this.index + 1, index + 1)) advance(this.rows, due);
    this.index = index;
    if (frame.size) {
      this.view.style.setProperty('--cols', String(Math.min(frame.size.cols, this.used.cols)));
      this.view.style.setProperty('--rows', String(Math.min(frame.size.rows, this.used.rows)));
    }
    this.draw(this.startsAtTop ? 0 : this.rows.length - PAGE);
    this.view.scrollTop = this.startsAtTop ? 0 : this.view.scrollHeight;
    // A pane may have room for only part of a terminal, whose last rows may be blank.
    if (frame.size) this.reveal(frame.cursor?.[0] ?? this.rows.length - 1);
  }

  /** -1 if the difference has no line on this side. */
  rowOf(difference: number): number {
    return this.rows.findIndex((row) => row.some((span) => span.difference === difference));
  }

  reveal(index: number): void {
    const row = this.rows[Math.min(index, this.rows.length - 1)];
    if (!row) return;
    if (index < this.start || index >= this.start + PAGE) this.draw(index - PAGE / 2);
    const drawn = this.elementOf(row);
    scrollWithin(this.view, drawn.querySelector('.marked') ?? drawn, MARGIN_PX);
  }

  private draw(from: number): void {
    const { rows } = this;
    const start = (this.start = Math.max(0, Math.min(from, rows.length - PAGE)));
    const end = Math.min(rows.length, start + PAGE);
    const more = (count: number, which: string, row: number) => {
      const turn = () => {
        this.reveal(row);
        this.view.focus();
      };
      return count > 0
        ? [button({ class: 'more' }, turn, `${count} ${which} ${count === 1 ? 'line' : 'lines'}`)]
        : [];
    };
    const shown = rows.slice(start, end).map((row) => this.elementOf(row));
    this.sheet.querySelector('.cursor')?.remove();
    const [row = -1, column = 0] = this.frames[this.index]?.cursor ?? [];
    const cursor = inline('cursor');
    cursor.style.left = `${column}ch`;
    shown[row - start]?.append(cursor);
    this.sheet.replaceChildren(
      fragment([...more(start, 'earlier', start - 1), ...shown, ...more(rows.length - end, 'later', end)]),
    );
  }

  private elementOf(row: Row): HTMLElement {
    const drawn = this.drawn.get(row) ?? drawRow(row, this.view.classList.contains('grid'));
    this.drawn.set(row, drawn);
    return drawn;
  }
}
