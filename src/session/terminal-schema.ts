import { closest } from 'fastest-levenshtein';
import * as v from 'valibot';
import { KEY_NAMES, keySequence } from './keys';
import { MAX_TERMINAL_CELLS } from './limits';
import * as is from './validate';

const extent = v.pipe(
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

export const terminalData = {
  screen: is.open({
    lines: is.list(is.text),
    cursor: v.optional(
      v.pipe(
        is.list(position),
        v.length(2, 'must be a row and a column, such as [0, 4]. Correct or remove it.'),
      ),
    ),
    alternate: v.optional(is.flag),
  }),
  resize: is.open({ cols: extent, rows: extent }),
  wait: v.pipe(
    is.open({ text: v.optional(is.name), pattern: v.optional(is.pattern) }),
    v.check(
      (data) => 'text' in data !== 'pattern' in data,
      'must have either "text" or "pattern". Put what to wait for in "text".',
    ),
  ),
};
