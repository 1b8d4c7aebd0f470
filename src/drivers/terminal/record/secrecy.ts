import { stripVTControlCharacters } from 'node:util';
import { splitLines } from '../../../base/lines';
import { isPrintable, splitKeys } from '../../../model/keys';
import type { LineMode } from '../../../os/line-mode';
import { Placeholders } from '../../../project/placeholders';
import { asksForSecret } from '../../../record/prompts';
import { SHORTEST_SECRET } from '../../../secrets/spellings';
import type { Screen } from '../render';

/**
 * Whether what is typed next is a password. "maybe" is for words that ask for one but could be a document's, as in
 * an editor: there it depends on whether the program shows what is typed.
 */
export type Secrecy = 'sure' | 'maybe' | 'no';

export interface Situation {
  mode: LineMode | undefined;
  /** The last lines, up to the cursor. */
  beforeCursor: string;
  /** After the cursor. On a full screen that makes it a document's line, and no empty field. */
  cursorLineHasWords: boolean;
  alternate: boolean;
  /** Nothing has been typed since the last Enter. */
  startsLine: boolean;
}

const ESC = '\x1b';
const PASTE_BRACKETS = new RegExp(`${ESC}\\[20[01]~`, 'g');
const STARS = /([*•●▪·])\1*/g;

export function secrecyOf({
  mode,
  beforeCursor,
  alternate,
  startsLine,
  cursorLineHasWords,
}: Situation): Secrecy {
  if (hidesLine(mode)) return 'sure';
  const lines = beforeCursor.split('\n');
  const words = (line = '') => line.replace(/^[^\p{L}]+/u, '').replace(/[\s│|_]+$/, '');
  const here = words(lines.at(-1));
  if (here !== '') {
    if (!asksForSecret({ line: here, open: true })) return 'no';
    return mode?.canonical || (startsLine && !alternate) ? 'sure' : 'maybe';
  }
  if (alternate && cursorLineHasWords) return 'no';
  const above = words(lines.findLast((line) => words(line) !== ''));
  if (!asksForSecret({ line: above, open: true })) return 'no';
  if (!mode?.canonical) return 'maybe';
  return asksForSecret({ line: above, open: false }) ? 'sure' : 'no';
}

export function hidesLine(mode: LineMode | undefined): boolean {
  return mode !== undefined && mode.canonical && !mode.echo;
}

/** Whether the program showed stars in place of what was typed, whatever its prompt says. */
export function wasStarred(before: string, after: string, typed: string): boolean {
  const [, run = '', star = ''] = /(([*•●▪·])\2+)$/.exec(after.slice(-1000).trimEnd()) ?? [];
  return run !== '' && !before.includes(run) && !typed.includes(star.repeat(2));
}

export function isText(key: string): boolean {
  return isPrintable(key) || key.startsWith(`${ESC}[200~`);
}

export function endsPassword(key: string, alternate: boolean): boolean {
  return ['\r', '\n', ESC, '\x03', '\x04', '\x1a', '\x1c'].includes(key) || (alternate && key === '\t');
}

/** What the program makes of the keys, once corrections are taken in. */
export function passwordIn(keys: readonly string[]): string {
  let characters: string[] = [];
  for (const key of keys) {
    if (key === '\x7f' || key === '\b') characters.pop();
    else if (key === '\x15') characters = [];
    else if (key === '\t') characters.push(key);
    else if (isText(key)) characters.push(...splitKeys(key.replace(PASTE_BRACKETS, '')).filter(isPrintable));
  }
  return characters.join('');
}

/**
 * Makes the prompt's line read as it will in a replay, which types a stand-in: a star for each of its characters,
 * and the placeholder for a password that is shown but too short to be looked for elsewhere.
 */
export function retouchPrompt(
  prompt: Screen,
  password: string,
  placeholder: string,
): (screen: Screen) => Screen {
  const [length, standInLength] = [
    Array.from(password).length,
    new Placeholders({}).expand(placeholder).length,
  ];
  const before = splitLines(prompt.text);
  const retouchLine = (line: string, row: number) => {
    const old = before[row] ?? '';
    if (Math.abs(row - prompt.cursor[0]) > 2 || line === old) return line;
    const question = stripVTControlCharacters(old).trimEnd();
    const plain = stripVTControlCharacters(line);
    const answer = plain.startsWith(question) ? plain.slice(question.length).trim() : undefined;
    if (row === prompt.cursor[0] && password.length < SHORTEST_SECRET && answer === password) {
      const at = line.lastIndexOf(password);
      return line.slice(0, at) + placeholder + line.slice(at + password.length);
    }
    return line.replace(STARS, (run, star: string, at: number) =>
      run.length === length && !old.startsWith(run, at) ? star.repeat(standInLength) : run,
    );
  };
  return (screen) =>
    screen.alternate === prompt.alternate
      ? { ...screen, text: splitLines(screen.text).map(retouchLine).join('') }
      : screen;
}
