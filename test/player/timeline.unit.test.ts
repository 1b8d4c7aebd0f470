import assert from 'node:assert/strict';
import fc from 'fast-check';
import type { Timeline } from '../../src/player/model';
import { event, exit, fixtureText, stderr, stdin, stdout, type EventJson } from '../support/fixtures';
import { MENU, play, playFailed, screensOf, TOKEN } from './samples';

const app = (...events: EventJson[]) => fixtureText({ format: 1, args: ['app'] }, ...events);
const at = (timeMs: number, { kind, data }: EventJson) => event(kind, data, timeMs);
const lastScreen = ({ frames }: Timeline) => screensOf(frames).at(-1)?.replace('$ app\n', '');
const listed = ({ actions }: Timeline) => actions.map(({ kind, label }) => `${kind}: ${label}`);

describe('the timeline of a fixture', () => {
  it('shows the command, input and both streams in the order that they came', () => {
    const timeline = play(app(stdout('Add? '), stdin('y\n'), stderr('no list\n'), exit({ code: 3 })));
    assert.deepEqual(screensOf(timeline.frames), [
      '$ app\n',
      '$ app\nAdd? ',
      '$ app\nAdd? y\n',
      '$ app\nAdd? y\nno list\n',
    ]);
    assert.deepEqual(listed(timeline), ['start: app', 'input: y⏎', 'stderr: no list', 'exit: exit 3']);
    assert.equal(timeline.exit.failed, true);
  });

  for (const [name, printed, shown] of [
    ['a progress line', '10%\r100%\r\n', '100%\n'],
    ['an erased line', 'working\r\x1b[Kok\n', 'ok\n'],
    ['a backspace', 'ab\bc', 'ac'],
    ['tabs after wide characters', '日本\tx\n', '日本    x\n'],
    ['other escapes', '\x1b]0;title\x07\x1b[2J\u202e', '␛]0;title␇␛[2J‹U+202E›'],
  ] as const) {
    it(`lays out ${name}`, () => assert.equal(lastScreen(play(app(stdout(printed)))), shown));
  }

  it('follows a colour across events, even where they divide its code', () => {
    const { frames } = play(app(stdout('\x1b[1;38;5'), stdout(';208mhot'), stdout('ter\x1b[m.')));
    const row = frames
      .at(-1)
      ?.rows.at(-1)
      ?.map(({ text, bold, foreground }) => [text, bold, foreground]);
    assert.deepEqual(row, [
      ['hotter', true, '#ff8700'],
      ['.', undefined, undefined],
    ]);
  });

  it('compresses idle time, spreads out what came at once, and never goes back', () => {
    const timeline = play(
      app(at(1, stdout('a')), at(60_001, stdout('b')), at(5, stdout('c')), at(60_701, stdout('d'))),
    );
    assert.deepEqual(timeline.steps, [
      [400, 1],
      [1400, 60_001],
      [1800, 60_001],
      [2500, 60_701],
      [2900, 60_701],
    ]);
    assert.deepEqual(timeline.idle, [{ at: 400, until: 1400, label: '1 min 0 s idle' }]);
  });

  it('plays a terminal session with its keys, calls, sizes and cursor', () => {
    const timeline = play(MENU);
    assert.deepEqual(listed(timeline), [
      'start: pizza order',
      'input: down',
      'input: down ×2',
      'resize: 50×10',
      'input: "x2" enter',
      'call: → POST /orders',
      'call: ← 201',
      'exit: exit 0',
    ]);
    assert.match(screensOf(timeline.frames)[2] ?? '', /^ Pizza builder \n\n {2}basil\n❯ mushroom\n/);
    assert.deepEqual(
      timeline.frames.map(({ size }) => size?.cols),
      [60, 60, 60, 60, 50],
    );
    assert.deepEqual(timeline.frames[3]?.cursor, [5, 0]);
    const [request, response] = timeline.actions.filter(({ kind }) => kind === 'call');
    assert.deepEqual(timeline.calls, [{ at: request?.at, until: response?.at, label: 'POST /orders' }]);
    assert.equal(response?.detail, '{\n  "id": 7\n}');
    assert.match(MENU.split('\n')[(request?.line ?? 0) - 1] ?? '', /"kind": "http"/);
  });

  it('wraps the lines of a screen as its terminal did, and finds the cursor in them', () => {
    const screen = event('screen', { lines: ['abcd日本\n', '0123456\n'], cursor: [1, 6] });
    const { frames } = play(fixtureText({ args: ['app'], terminal: { cols: 5, rows: 3 } }, screen));
    assert.deepEqual([screensOf(frames)[1], frames[1]?.cursor], ['abcd\n日本\n01234\n56', [3, 1]]);
  });

  it('keeps the fifteen frames that changed most, the last among them', () => {
    const lines = Array.from({ length: 40 }, (_, index) => `${index}${index % 2 ? '' : '#'.repeat(index)}`);
    const { keyFrames } = play(app(...lines.map((line) => stdout(`${line}\n`))));
    assert.deepEqual(
      keyFrames.map(({ label }) => parseInt(label)),
      [12, 14, 16, 18, 20, 22, 24, 26, 28, 30, 32, 34, 36, 38, 39],
    );
  });

  it('hides a credential that a full-screen program wrapped', () => {
    const lines = `key: ${TOKEN} end`.match(/.{1,20}/g)?.map((row) => `${row}\n`);
    const screen = event('screen', { lines, alternate: true });
    const { frames } = play(fixtureText({ args: ['app'], terminal: { cols: 20 } }, screen));
    assert.equal(screensOf(frames)[1], 'key: ‹GitHub token›\n‹GitHub token›\n‹GitHub token› end');
  });

  it('hides credentials and secrets wherever they stand, and however they are divided', () => {
    const secret = 'correct-horse-battery';
    const key = `-----BEGIN PRIVATE KEY-----\n${'QUJD'.repeat(16)}\n-----END PRIVATE KEY-----\n`;
    const text = fixtureText(
      { args: ['app', TOKEN, secret], description: `${TOKEN} ${secret}` },
      ...[TOKEN.slice(0, 9), `\x1b[1m${TOKEN.slice(9)} ${secret.slice(0, 9)}`, `${secret.slice(9)}\n`].map(
        stdout,
      ),
      stdout(`word\x1b[0m${TOKEN.slice(0, 20)}`),
      stdout(`${TOKEN.slice(20)}\n`),
      ...key.split(/(?<=\n)/).map(stderr),
      ...[TOKEN.slice(0, 9), `${TOKEN.slice(9)}\n`].map(stdin),
      event('http', { event: 'request', method: 'GET', path: `/${'x'.repeat(100)}/${secret}`, text: TOKEN }),
      event('file', { path: 'out', lines: [secret, key] }),
      exit({ run_error: `${TOKEN} ${secret}` }),
    );
    const timeline = play(text, { PASS: secret });
    assert.doesNotMatch(JSON.stringify(timeline), /a1B2|correct|battery|QUJD/);
    assert.match(
      lastScreen(timeline) ?? '',
      /\n‹GitHub token› ‹value of PASS›\nword‹GitHub token›\n‹private key›\n/,
    );
  });
});

describe('the timeline of a failed replay', () => {
  const bill = app(stdout('Amount: 5\nPay? '), stdin('y\n'), stdout('Paid in 3ms\n'), exit({ code: 0 }));

  it('shows the new text at the recorded moments, with the words that differ marked', () => {
    const timeline = playFailed(bill, { stdout: 'Total: 5\nPay now? Paid in 3ms\n' });
    assert.equal(timeline.comparison?.verdict, 'changed');
    assert.equal(screensOf(timeline.frames)[1], '$ app\n«Amount:» 5\n«Pay?» ');
    assert.deepEqual(screensOf(timeline.comparison.frames).slice(1), [
      '$ app\n«Total:» 5\n«Pay now?» ',
      '$ app\n«Total:» 5\n«Pay now?» y\n',
      '$ app\n«Total:» 5\n«Pay now?» y\nPaid in 3ms\n',
    ]);
  });

  it('shows no difference that a mask hides', () => {
    const text = app(stdout('a\n'), stdout('took 3ms\n'));
    const timeline = playFailed(text, { stdout: 'b\ntook 9ms\n' }, undefined, [
      { name: 'ms', pattern: '\\d+ms' },
    ]);
    assert.equal(screensOf(timeline.comparison?.frames).at(-1), '$ app\n«b»\ntook 3ms\n');
    assert.equal(timeline.actions.find(({ kind }) => kind === 'difference')?.at, timeline.frames[1]?.at);
  });

  it('spells out differences that a screen would hide', () => {
    const text = app(stdout('x\n'), stderr('\x1b[31mred\n'), event('file', { path: 'f', lines: ['1\n'] }));
    const files = new Map([['f', '2\n']]);
    const timeline = playFailed(text, { stdout: 'y\rx', stderr: '\x1b[32mred\n', files });
    assert.deepEqual(
      timeline.actions.filter(({ kind }) => kind === 'difference').map(({ detail }) => detail),
      ['- x\n+ y␍x\n\\ no newline at the end', '- ␛[31mred\n+ ␛[32mred', '- 1\n+ 2'],
    );
    assert.equal(screensOf(timeline.comparison?.frames)[1], '$ app\n«y␍»x');
  });

  it('shows a divergence, with a stream that only the replay had', () => {
    const timeline = playFailed(bill, { stderr: 'boom\n', code: 2 });
    assert.equal(timeline.comparison?.verdict, 'diverged');
    assert.deepEqual(timeline.comparison.exit, { label: 'exit 2', failed: true });
    assert.match(screensOf(timeline.comparison.frames).at(-1) ?? '', /\n«boom»\n$/);
    assert.equal(timeline.actions.at(-1)?.label, timeline.comparison.reason);
  });

  it('sets the first replay against the second when they disagree', () => {
    const timeline = playFailed(app(stdout('pid 1\n')), { stdout: 'pid 22\n' }, { stdout: 'pid 333\n' });
    assert.equal(lastScreen(timeline), 'pid «22»\n');
    assert.equal(screensOf(timeline.comparison?.frames).at(-1), '$ app\npid «333»\n');
  });

  const screen = (text: string) => event('screen', { lines: [`${text}\n`] });
  const onTerminal = (...events: EventJson[]) =>
    fixtureText({ format: 1, args: ['app'], terminal: {} }, ...events);
  const quiz = onTerminal(screen('Name?'), stdin('Al\r'), screen('Age?'), stdin('9\r'), screen('Bye'));

  it('opens a terminal session at the screen that changed', () => {
    const timeline = playFailed(quiz, { screens: ['Name?\n', 'Height?\n', 'Bye\n'] });
    assert.deepEqual(screensOf(timeline.frames), ['', 'Name?', '«Age?»', 'Bye']);
    assert.deepEqual(screensOf(timeline.comparison?.frames), ['', 'Name?', '«Height?»', 'Bye']);
    const difference = timeline.actions.find(({ kind }) => kind === 'difference');
    assert.deepEqual([difference?.label, difference?.at], ['screen 2: Height?', timeline.frames[2]?.at]);
  });

  it('shows no screen that a stopped replay never came to', () => {
    const inputMismatch = { kind: 'unasked', event: 1, screen: `Busy ${TOKEN}\n`, ended: false } as const;
    const { comparison, actions } = playFailed(quiz, { screens: ['Name?\n'], inputMismatch });
    assert.deepEqual(screensOf(comparison?.frames), ['', 'Name?', 'Busy ‹GitHub token›']);
    assert.equal(comparison?.exit.label, 'stopped');
    assert.equal(actions.find(({ kind }) => kind === 'difference')?.at, comparison.frames.at(-1)?.at);
  });

  it('shows a screen at exit that the fixture lacks', () => {
    const text = onTerminal(screen('Name?'), stdin('Al\r'));
    assert.deepEqual(screensOf(play(text).frames), ['', 'Name?']);
    const timeline = playFailed(text, { screens: ['Name?\n', 'Bye\n'] });
    assert.deepEqual(screensOf(timeline.frames), ['', 'Name?', '']);
    assert.deepEqual(screensOf(timeline.comparison?.frames), ['', 'Name?', '«Bye»']);
  });

  it('hides the lines of a key that changed only in the middle', () => {
    const key = (middle: string) =>
      `-----BEGIN PRIVATE KEY-----\n${['QUJD', middle, 'QUJD'].map((line) => `${line.repeat(16)}\n`).join('')}-----END PRIVATE KEY-----\n`;
    const timeline = playFailed(app(stdout(key('T0xE'))), { stdout: key('TkVX') });
    assert.ok(timeline.comparison);
    assert.doesNotMatch(JSON.stringify(timeline), /QUJD|T0xE|TkVX/);
  });

  it('ends with exactly what was printed, however the recording was divided', () => {
    const text = fc.string({ unit: fc.constantFrom('a', 'b', ' ', '\n', '😀'), maxLength: 12 });
    fc.assert(
      fc.property(fc.array(text, { maxLength: 5 }), text, (parts, printed) => {
        fc.pre(parts.join('') !== printed);
        const { frames, comparison } = playFailed(app(...parts.map(stdout)), { stdout: printed });
        const ends = [frames, comparison?.frames].map((each) => screensOf(each).at(-1)?.replace(/[«»]/g, ''));
        assert.deepEqual(ends, [`$ app\n${parts.join('')}`, `$ app\n${printed}`]);
      }),
      { numRuns: 300 },
    );
  });
});
