import { widthOf } from '../base/cells';
import { visible } from '../base/display';
import type { Frame, Look, Row, Span } from './model';

const TAB = 8;
/** An unfinished row is stored again in each frame, so a line that grows for ever must be broken. */
const LONGEST_ROW = 2000;
const CONTROL = new RegExp(String.raw`([\n\t\r\x08]|\x1b\[[02]?K)`);
const LAYOUT = /([\n\t])/;

/** Lays text out in rows. It follows what programs do on a pipe: go back along the line, and erase it. */
export class PrintedScreen {
  private finished: Row[] = [];
  private kept = 0;
  private characters: string[] = [];
  private looks: Look[] = [];
  private column = 0;
  /** The columns that the characters before `column` take. */
  private width = 0;
  private readonly known = new Map<string, Look>();

  write({ text, ...given }: Span): void {
    // Equal looks become one object, so that text printed word by word is one span.
    const key = JSON.stringify(given);
    const look = this.known.get(key) ?? given;
    this.known.set(key, look);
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
      this.width += columnsOf(character);
    }
  }

  private control(control: string, look: Look): void {
    if (control === '\n') {
      const empty = this.characters.length === 0 && look.difference !== undefined;
      if (empty) this.finished.push([{ ...look, text: '' }]);
      else this.endRow();
    } else if (control === '\t') this.put(' '.repeat(TAB - (this.width % TAB)), look);
    else if (control === '\r') this.column = this.width = 0;
    else if (control === '\b') {
      if (this.column > 0) this.width -= columnsOf(this.characters[--this.column] ?? '');
    } else {
      this.characters.length = this.looks.length = this.column;
      if (control.includes('2')) this.characters.fill(' ');
    }
  }

  private endRow(): void {
    this.finished.push(this.row());
    [this.characters, this.looks, this.column, this.width] = [[], [], 0, 0];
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

/** A combining mark takes none. */
function columnsOf(character: string): number {
  return character <= '~' ? 1 : widthOf(` ${character}`) - 1;
}
