import { closest } from 'fastest-levenshtein';
import { excerpt } from '../../base/display';
import { KEY_NAMES, keySequence } from '../../model/keys';
import type { Input } from '../../record/user-link';

/** A browser's names, and short ones. */
const ALIASES: [RegExp, string][] = [
  [/^control\+/, 'ctrl+'],
  [/arrow(?=up|down|left|right)/, ''],
  [/\besc$/, 'escape'],
  [/\breturn$/, 'enter'],
];

/** What only a terminal makes of a key. */
const IN_PLACE_OF = new Map([
  ['ctrl+c', 'signal("SIGINT")'],
  ['ctrl+d', 'closeStdin()'],
]);

/** Names have any case. A letter by itself, or with Alt, keeps its own. */
export function inputForKey(given: unknown, onTerminal: boolean): Input {
  const name = String(given);
  const lower = ALIASES.reduce((each, [alias, meant]) => each.replace(alias, meant), name.toLowerCase());
  const key = /^(?:alt\+)?.$/iu.test(name) ? name.replace(/^alt\+/i, 'alt+') : lower;
  const sequence = keySequence(key);
  if (sequence === undefined)
    throw new Error(
      `press: "${excerpt(name)}" is not a key. Use a name such as "${closest(key, KEY_NAMES)}" or "ctrl+c", or give text to type().`,
    );
  const remedy = onTerminal ? undefined : IN_PLACE_OF.get(key);
  if (remedy) throw new Error(`press: "${name}" needs a terminal. On pipes, call ${remedy}.`);
  return { kind: 'bytes', bytes: Buffer.from(key === 'enter' && !onTerminal ? '\n' : sequence), key };
}
