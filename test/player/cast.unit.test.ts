import assert from 'node:assert/strict';
import { Terminal } from '@xterm/headless';
import { printCast } from '../../src/player/export/cast';
import { event, fixtureText, stdout } from '../support/fixtures';
import { MENU, play, screensOf } from './samples';

/** What a real terminal holds after each output of the cast, scrollback included. */
async function playOnTerminal(cast: string, height?: number): Promise<{ text: string; cursor: number[] }[]> {
  const [header = '', ...lines] = cast.trimEnd().split('\n');
  const { width: cols, height: rows } = JSON.parse(header) as { width: number; height: number };
  const terminal = new Terminal({ cols, rows: height ?? rows, allowProposedApi: true });
  const screens = [];
  for (const line of lines) {
    const [, code, data] = JSON.parse(line) as [number, string, string];
    if (code === 'r') terminal.resize(parseInt(data), Number(data.split('x')[1]));
    if (code !== 'o') continue;
    await new Promise<void>((resolve) => terminal.write(data, resolve));
    const buffer = terminal.buffer.active;
    const held = Array.from({ length: buffer.length }, (_, y) => buffer.getLine(y)?.translateToString(true));
    screens.push({ text: held.join('\n').trimEnd(), cursor: [buffer.cursorY, buffer.cursorX] });
  }
  terminal.dispose();
  return screens.slice(0, -1);
}

describe('a cast', () => {
  it('draws each screen of a terminal session, with its cursor', async () => {
    const timeline = play(MENU);
    const screens = await playOnTerminal(printCast(timeline));
    assert.deepEqual(
      screens.map(({ text }) => text),
      screensOf(timeline.frames).map((text) => text.trimEnd()),
    );
    assert.deepEqual(
      screens.slice(1).map(({ cursor }) => cursor),
      timeline.frames.slice(1).map(({ cursor }) => cursor),
    );
  });

  it('scrolls, and comes back from a full screen to a scrolled one', async () => {
    const screen = (text: string) => event('screen', { lines: Array.from(text, (letter) => `${letter}\n`) });
    const text = fixtureText(
      { args: ['app'], terminal: { cols: 10, rows: 3 } },
      ...['ab', 'abcde', 'XY', 'abcdef'].map(screen),
    );
    const screens = await playOnTerminal(printCast(play(text)));
    assert.deepEqual(
      screens.map((each) => each.text.split('\n').join('')),
      ['', 'ab', 'abcde', 'abXY', 'ababcdef'],
    );
  });

  it('keeps all of a long output on pipes, and redraws a wrapped line that grows, at any height', async () => {
    const numbers = Array.from({ length: 100 }, (_, index) => `${index}\n`).join('');
    const text = fixtureText(
      { args: ['app'] },
      ...[numbers, 'x'.repeat(130), 'y\n', '1%', '\r99%'].map(stdout),
    );
    for (const height of [undefined, 10, 60]) {
      const screens = await playOnTerminal(printCast(play(text)), height);
      assert.equal(screens.at(-1)?.text, `$ app\n${numbers}${'x'.repeat(120)}\n${'x'.repeat(10)}y\n99%`);
    }
  });

  it('passes on no recorded escape sequence but as text', async () => {
    const cast = printCast(play(fixtureText({ args: ['app'] }, stdout('\x1b]52;c;aGk=\x07\x1b[6n\x9b2J'))));
    assert.equal((await playOnTerminal(cast)).at(-1)?.text, '$ app\n␛]52;c;aGk=␇␛[6n‹U+009B›2J');
  });
});
