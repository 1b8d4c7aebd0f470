import assert from 'node:assert/strict';
import { commandLine, excerpt, lastLines, visible } from '../../src/base/display';

function check(name: string, show: () => string, expected: string): void {
  it(name, () => assert.equal(show(), expected));
}

describe('showing recorded text', () => {
  check('leaves ordinary text alone', () => visible('é\t😀 \u{10080}\n'), 'é\t😀 \u{10080}\n');
  check('shows a carriage return', () => visible('1%\r9%\n'), '1%␍9%\n');
  check('disarms controls', () => visible('\x1b[31m\0\x7f\x9b'), '␛[31m␀␡‹U+009B›');
  check('shows raw bytes', () => visible('\udcff\udc80'), '‹FF›‹80›');
  check(
    'shows what is invisible or reorders',
    () => visible('\u200b\u202e\ufeff'),
    '‹U+200B›‹U+202E›‹U+FEFF›',
  );
  check('puts an excerpt on one line', () => excerpt('a\nb\n'), 'a⏎b');
  check('keeps an excerpt that just fits', () => excerpt('abcd', 4), 'abcd');
  check('cuts an excerpt between characters, and says so', () => excerpt('😀'.repeat(9), 4), '😀😀😀…');
  check('indents the last lines', () => lastLines('a\nb\nc\x07\n', 2), '\n  b\n  c␇');
  check(
    'quotes arguments as a shell needs',
    () => commandLine(['app', '--to=é', '', "it's", '${retake.work}/a', '${HOME}', 'a\nb']),
    "app --to=é '' 'it'\\''s' ${retake.work}/a '${HOME}' 'a⏎b'",
  );
});
