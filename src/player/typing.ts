import { KEY_NAMES, keySequence } from '../session/keys';

const CONTROLLED = Array.from('abcdefghijklmnopqrstuvwxyz\\]', (letter) => `ctrl+${letter}`);

/** A later name wins, so a tab is not called "ctrl+i". */
const NAMES = new Map(
  [...CONTROLLED, 'shift+tab', ...KEY_NAMES.filter((name) => name !== 'space')].flatMap((name) =>
    [false, true].map((application) => [keySequence(name, application), name] as const),
  ),
);
const KEY = new RegExp(String.raw`(\x1b\[[\d;]{0,20}[@-~]|\x1bO[A-Z]|\p{Cc})`, 'u');

/** What was typed on a terminal, with text in quotes and keys by name: `"ls" enter down ×3`. */
export function describeTyping(text: string): string {
  return describeKeys(
    text.split(KEY).flatMap((piece, index) => {
      if (index % 2 === 1) return NAMES.get(piece) ?? piece;
      return piece === '' ? [] : `"${piece}"`;
    }),
  );
}

export function describeKeys(keys: readonly string[]): string {
  let count = 0;
  const words = keys.flatMap((key, index) => {
    count = key === keys[index - 1] ? count + 1 : 1;
    if (key === keys[index + 1]) return [];
    return count > 1 ? `${key} ×${count}` : key;
  });
  return words.join(' ');
}
