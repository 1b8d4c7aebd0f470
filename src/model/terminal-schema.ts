import { closest } from 'fastest-levenshtein';
import * as v from 'valibot';
import * as is from '../base/checks';
import { MAX_TERMINAL_CELLS } from '../base/limits';
import { KEY_NAMES, keySequence } from './keys';

export const extent = v.pipe(
  is.integer,
  v.minValue(2, 'must be at least 2. Give the size in characters, such as 80 by 24.'),
  v.maxValue(MAX_TERMINAL_CELLS, `must be at most ${MAX_TERMINAL_CELLS}. Give the size in characters.`),
);

const position = v.pipe(is.integer, v.minValue(0, 'must not be negative. Count from 0.'));

export const keys = v.pipe(
  is.list(
    v.pipe(
      is.text,
      v.check(
        (key) => keySequence(key) !== undefined,
        ({ input }) =>
          `is not a key. Use a name such as "${closest(input.toLowerCase(), KEY_NAMES)}" or "ctrl+c", or put what is typed in "text".`,
      ),
    ),
  ),
  v.minLength(1, 'is empty. Name a key, such as "enter".'),
);

export const terminal = is.open({
  cols: v.optional(extent),
  rows: v.optional(extent),
  styles: v.optional(is.flag),
});

/** The ways in which a program can leave its terminal other than it found it. */
const TERMINAL_STATES = [
  'raw mode',
  'no echo',
  'no signal keys',
  'no newline translation',
  'hidden cursor',
  'colour or style',
  'alternate screen',
  'mouse reporting',
  'focus reporting',
  'bracketed paste',
  'application keys',
  'extended keys',
  'no line wrap',
  'insert mode',
  'scroll region',
  'line drawing characters',
] as const;

export type TerminalState = (typeof TERMINAL_STATES)[number];

export const terminalData = {
  screen: v.pipe(
    is.open({
      lines: v.optional(is.list(is.text)),
      text: v.optional(is.text),
      cursor: v.optional(
        v.pipe(
          is.list(position),
          v.length(2, 'must be a row and a column, such as [0, 4]. Correct or remove it.'),
        ),
      ),
      alternate: v.optional(is.flag),
      leaves: v.optional(is.list(is.oneOf(TERMINAL_STATES))),
      erased: v.optional(is.list(is.text)),
    }),
    v.check(
      (data) => 'lines' in data !== 'text' in data,
      'must have either "lines" or "text". Put the screen in "lines".',
    ),
  ),
  resize: is.open({ cols: extent, rows: extent }),
  wait: v.pipe(
    is.open({
      text: v.optional(is.name),
      lines: v.optional(v.pipe(is.list(is.name), v.minLength(1, 'is empty. Give the text to wait for.'))),
      pattern: v.optional(is.pattern),
    }),
    v.check(
      (data) => ['text', 'lines', 'pattern'].filter((key) => key in data).length === 1,
      'must have either "text" or "pattern". Put what to wait for in "text".',
    ),
  ),
};
