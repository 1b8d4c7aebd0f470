/* The names of keys, and what an xterm sends for them. */

const ESC = '\x1b';

const CHARACTERS = new Map([
  ['enter', '\r'],
  ['tab', '\t'],
  ['escape', ESC],
  ['space', ' '],
  ['backspace', '\x7f'],
]);

/** By the last letter of their sequence. */
const CURSOR_KEYS = new Map(
  Object.entries({ up: 'A', down: 'B', right: 'C', left: 'D', home: 'H', end: 'F' }),
);
const FIRST_FUNCTION_KEYS = new Map(Object.entries({ f1: 'P', f2: 'Q', f3: 'R', f4: 'S' }));

const NUMBERED_KEYS = new Map([
  ...Object.entries({ insert: 2, delete: 3, pageup: 5, pagedown: 6 }),
  ...[15, 17, 18, 19, 20, 21, 23, 24].map((code, index) => [`f${index + 5}`, code] as const),
]);

export const KEY_NAMES: readonly string[] = [
  CHARACTERS,
  CURSOR_KEYS,
  NUMBERED_KEYS,
  FIRST_FUNCTION_KEYS,
].flatMap((keys) => [...keys.keys()]);

/**
 * What a key such as "down", "q" or "ctrl+c" sends, if there is such a key. A program that has asked for
 * application cursor keys gets other sequences for the arrows, Home and End.
 */
export function keySequence(key: string, applicationCursor = false): string | undefined {
  const [, prefix = '', name = ''] = /^((?:(?:ctrl|alt|shift)\+)*)(.+)$/su.exec(key) ?? [];
  const [ctrl, alt, shift] = [prefix.includes('ctrl'), prefix.includes('alt'), prefix.includes('shift')];
  const modifier = 1 + (shift ? 1 : 0) + (alt ? 2 : 0) + (ctrl ? 4 : 0);

  const letter = CURSOR_KEYS.get(name) ?? FIRST_FUNCTION_KEYS.get(name);
  if (letter) {
    if (prefix) return `${ESC}[1;${modifier}${letter}`;
    return `${ESC}${applicationCursor || FIRST_FUNCTION_KEYS.has(name) ? 'O' : '['}${letter}`;
  }
  const code = NUMBERED_KEYS.get(name);
  if (code) return `${ESC}[${code}${prefix ? `;${modifier}` : ''}~`;
  if (shift) return key === 'shift+tab' ? `${ESC}[Z` : undefined;

  const character = CHARACTERS.get(name) ?? (/^\P{C}$/u.test(name) ? name : undefined);
  const sent = ctrl && character ? controlCharacter(character) : character;
  return sent && (alt ? ESC : '') + sent;
}

function controlCharacter(character: string): string | undefined {
  return /^[a-z @[\\\]^_]$/.test(character) ? String.fromCharCode(character.charCodeAt(0) & 0x1f) : undefined;
}

let namesBySequence: Map<string | undefined, string> | undefined;

function nameOf(sequence: string): string | undefined {
  namesBySequence ??= new Map(
    [
      ...Array.from('abcdefghijklmnopqrstuvwxyz\\]^_', (letter) => `ctrl+${letter}`),
      'shift+tab',
      ...KEY_NAMES,
    ]
      .filter((name) => name !== 'space')
      .flatMap((name) => [false, true].map((mode) => [keySequence(name, mode), name] as const)),
  );
  return namesBySequence.get(sequence);
}

/** A paste in brackets, a mouse report, a key's sequence, a run too long to have been typed, or one character. */
const KEY = new RegExp(
  String.raw`${ESC}\[200~.*?${ESC}\[201~|${ESC}\[M...|${ESC}(?:\[[0-?]*[ -/]*[@-~]|O[@-~]|[^${ESC}])?|\P{Cc}{257,}|.`,
  'gsu',
);

/** Typed text in the pieces in which a terminal would send it. */
export function splitKeys(typed: string): string[] {
  return typed.match(KEY) ?? [];
}

export function isPrintable(key: string): boolean {
  return !/\p{Cc}/u.test(key);
}

/** Such as "milk‹enter›". */
export function describeKeys(typed: string): string {
  return splitKeys(typed)
    .map((key) => {
      const name = nameOf(key);
      return name ? `‹${name}›` : key;
    })
    .join('');
}
