import { decodeBytes } from '../base/bytes';

const RAW_BYTE = /[\udc80-\udcff]/gu;
/** A name can hold no NUL, and "." and "/" are never spelt, so that no spelling hides a "..". */
const SPELT_BYTE = /\$\{byte\.([89A-F][0-9A-F]|5C|3A)\}/g;

/** On any platform, since a fixture travels. */
export function leavesFolder(name: string): boolean {
  return /^([\\/]|[a-z]:[\\/])/i.test(name) || name.split(/[\\/]/).includes('..');
}

/** A link's target as JSON can hold it: a byte that is not UTF-8, such as Latin-1's é, is `${byte.E9}`. */
export function storedTarget(target: string): string {
  return target.replace(RAW_BYTE, spell);
}

/** The same for a file's name, whose "\" and ":" are spelt too where Windows would take them for a way out. */
export function storedName(name: string): string {
  return storedTarget(leavesFolder(name) ? name.replace(/[\\:]/g, spell) : name);
}

/** Undoes either. */
export function realName(stored: string): string {
  return stored.replace(SPELT_BYTE, (_, hex: string) => decodeBytes(Buffer.from(hex, 'hex')));
}

/** Whether `name` lies below `folder`. Both are relative, with "/" between their parts. */
export function isBelow(folder: string, name: string): boolean {
  return folder === '.' ? name !== '.' : name.startsWith(`${folder}/`);
}

/** The folders that `names` lie below. */
export function foldersAbove(names: Iterable<string>): Set<string> {
  const folders = new Set<string>();
  for (const name of names) for (const { index } of name.matchAll(/\//g)) folders.add(name.slice(0, index));
  return folders;
}

function spell(character: string): string {
  return `\${byte.${(character.charCodeAt(0) & 0xff).toString(16).toUpperCase()}}`;
}
