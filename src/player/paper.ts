import { visible } from '../session/display';
import { widthOf } from './grid';
import type { Frame, Look, Row, Span } from './model';

const TAB = 8;
/** An unfinished row is stored again in each frame, so a line that grows for ever must be broken. */
const LONGEST_ROW = 2000;
const CONTROL = new RegExp(String.raw`([\n\t\r\x08]|\x1b\[[02]?K)`);
const LAYOUT = /([\n\t])/;

/** Lays text out in rows. It follows what programs do on a pipe: go back along the line, and erase it. */
export class Paper {
  private finished: Row[] = [];
  private kept = 0;
  private characters: string[] = [];
  private looks: Look[] = [];
  private column = 0;

  write({ text, ...look }: Span): void {
    // Nothing that differs may be overwritten unseen.
    const pieces = text.split(look.difference === undefined ? CONTROL : LAYOUT);
    pieces.forEach((piece, index) => (index % 2 === 0 ? this.put(piece, look) : this.control(piece, look)));
  }

  /** What has been written since the last call. The last row is the unfinished one, and may be empty. */
  take(): Pick<Frame, 'keep' | 'rows'> {
    const frame = { keep: this.kept, rows: [...this.finished, this.row()] };
    this.kept += this.finished.length;
    this.finished = [];
    return frame;
  }

  private put(text: string, look: Look): void {
    for (const character of text) {
      if (this.column === LONGEST_ROW) this.endRow();
      this.characters[this.column] = character;
      this.looks[this.column++] = look;
    }
  }

  private control(control: string, look: Look): void {
    if (control === '\n') {
      const empty = this.characters.length === 0 && look.difference !== undefined;
      if (empty) this.finished.push([{ ...look, text: '' }]);
      else this.endRow();
    } else if (control === '\t') {
      const width = widthOf(this.characters.slice(0, this.column).join(''));
      this.put(' '.repeat(TAB - (width % TAB)), look);
    } else if (control === '\r') this.column = 0;
    else if (control === '\b') this.column = Math.max(0, this.column - 1);
    else {
      this.characters.length = this.looks.length = this.column;
      if (control.includes('2')) this.characters.fill(' ');
    }
  }

  private endRow(): void {
    this.finished.push(this.row());
    [this.characters, this.looks, this.column] = [[], [], 0];
  }

  private row(): Row {
    const row: Row = [];
    let start = 0;
    this.looks.forEach((look, index) => {
      if (look === this.looks[index + 1]) return;
      row.push({ ...look, text: visible(this.characters.slice(start, index + 1).join('')) });
      start = index + 1;
    });
    return row;
  }
}
