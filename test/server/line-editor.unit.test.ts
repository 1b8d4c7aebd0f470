import assert from 'node:assert/strict';
import { LineEditor, type Typed } from '../../src/server/line-editor';

function check(title: string, keys: string, echo: string, typed: Typed[], hidden = false): void {
  it(title, () => {
    const seen = { echo: '', typed: [] as Typed[] };
    const editor = new LineEditor(
      (text) => (seen.echo += text),
      (each) => seen.typed.push(each),
    );
    editor.hidden = hidden;
    editor.press(keys);
    assert.deepEqual(seen, { echo, typed });
  });
}

const line = (text: string): Typed => ({ kind: 'line', text });

describe("the line editor of the editor's terminal", () => {
  check('holds a line until Enter', 'ab', 'ab', []);
  check('splits pasted lines', 'a\r\nb\r', 'a\nb\n', [line('a'), line('b')]);
  check('erases a whole character, and no further than the start', '\x7fa😀\x7f\r', 'a😀\b \b\n', [
    line('a'),
  ]);
  check('erases the line', 'ab\x15c\r', 'ab\b \b\b \bc\n', [line('c')]);
  check('ignores arrow keys', 'a\x1b[D\x1bOAb\r', 'ab\n', [line('ab')]);
  check('drops the line at Ctrl-C', 'a\x03\r', 'a^C\n', [{ kind: 'interrupt' }, line('')]);
  check('ends input only on an empty line', 'a\x04\x04', 'a', [
    { kind: 'flush', text: 'a' },
    { kind: 'end' },
  ]);
  check('echoes nothing of a password', 'pw\x7f\r', '\n', [line('p')], true);
});
