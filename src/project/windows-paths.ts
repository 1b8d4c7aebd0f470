import type { Replacement } from '../secrets/search';

/** From a drive, a share, or the folder above. */
export function isWindowsPath(path: string): boolean {
  return /^(?:[a-z]:|\\|\.\.)\\/i.test(path);
}

/** Windows takes either slash, and only this one needs no escape in JSON, in a URL or in a script. */
export function withSlashes(path: string): string {
  return isWindowsPath(path) ? path.replaceAll('\\', '/') : path;
}

/** An editor spells the drive in lower case, and programs print it in either, with either slash. */
export function spellingsOfPath(folder: string): [string, ...string[]] {
  if (!isWindowsPath(folder)) return [folder];
  const [drive, rest] = [folder.slice(0, 2), folder.slice(2)];
  const drives = [drive.toLowerCase() + rest, drive.toUpperCase() + rest];
  return [folder, ...drives, ...drives.map(withSlashes)];
}

const LONGEST_PATH = 260;
const LOOKS_ESCAPED = /^[^\\"\n]*\\(?:[\\"]|[nrt].*")/;
const WORD = String.raw`[^\\/:*?"<>|\s\x00-\x1f]`;
/** A name may hold spaces, but a word that ends like a file's name or a clause is the last of its path. */
const NAME = String.raw`(?:${WORD}+(?<!\.\w{1,4}|[.,;')\]]) ){0,5}${WORD}+`;
const PLAIN = new RegExp(String.raw`(\\|/)(?:${NAME})?`, 'y');
const ESCAPED = new RegExp(String.raw`(\\\\|/)(?:${NAME})?`, 'y');
const ENCODED = /(%5C|%2F)(?:(?!%5C|%2F)[\w.~%+-])*/iy;

/** For a folder that is spelt as `spelling` just before `offset`: what makes the rest of that path read as on Linux. */
export function separatorsAfter(text: string, offset: number, spelling: string): Replacement[] {
  // In JSON a separator is two backslashes, and a single one starts an escape. With slashes, only what follows tells.
  const isEscaped = spelling.includes('\\')
    ? spelling.includes('\\\\', 1)
    : LOOKS_ESCAPED.test(text.slice(offset, offset + LONGEST_PATH));
  const [step, slash] = /%5C|%2F/i.test(spelling) ? [ENCODED, '%2F'] : [isEscaped ? ESCAPED : PLAIN, '/'];
  const found: Replacement[] = [];
  step.lastIndex = offset;
  for (let match = step.exec(text); match; match = step.exec(text))
    found.push({ from: match.index, to: match.index + (match[1]?.length ?? 0), text: slash });
  return found;
}
