import { isDeepStrictEqual } from 'node:util';
import { isRecord } from '../../base/checks';
import { entriesOf, printValue, toValue, withSortedKeys } from '../../base/values';
import { contentOfFile } from '../../model/channels';
import { withoutText } from '../../model/inputs';
import type { InputFiles } from '../../model/schema';
import type { ChangeKind, Differ, Line } from './differ';

/* A fixture's metadata and a config are compared key by key. Each test here is of a key with those above it, as in `peers.api.ignore`. */

/** Lists whose order means nothing. */
const SETS =
  /^(?:masks|outputs|fixtures|require|secrets|divergeOn|allowCredentials|platforms|expect\.\w+)$|(?:^|\.)(?:ignore|matchHeaders|matchEnv)$/;
const WEAKER_WITH = /^(?:masks|skip|allowCredentials|hosts\..*)$|^(?!env\.|overrideEnv\.)(?:.*\.)?ignore$/;
const WEAKER_WITHOUT =
  /^(?:outputs|locked|require|secrets|divergeOn|network|expect\.\w+|terminal\.styles)$|^(?:proxy|peers\..+)\.match(?:Headers|Env)$/;
const ORDER = /^(?:proxy|peers\..+)\.order$/;
const TOLERANCE = /^(?:desktop|screenshot)\.tolerance$/;
const INPUT = /^(?:files|copied|setup|stdin_closed)\b/;
const COMMAND = /^(?:env|overrideEnv|programs|rewriteArgs)\b/;

export function compareSettings(differ: Differ, before: object, after: object): void {
  const [old, now] = [new Map(leavesOf(before)), new Map(leavesOf(after))];
  for (const key of new Set([...old.keys(), ...now.keys()])) {
    const [was, is] = [old.get(key), now.get(key)];
    if (isDeepStrictEqual(was, is)) continue;
    const linesOf = (value: unknown): Line[] =>
      (value === undefined ? [] : SETS.test(key) && Array.isArray(value) ? value : [value]).map((item) => ({
        key: printValue(withSortedKeys(toValue(item))),
        shown: `${differ.hide(key)}: ${printValue(differ.hideIn(item), { spaced: true })}\n`,
      }));
    const without = (lines: Line[], others: Line[]) =>
      lines.filter((line) => !others.some((other) => other.key === line.key));
    const [gone, come] = [without(linesOf(was), linesOf(is)), without(linesOf(is), linesOf(was))];
    const weakens =
      (come.length > 0 && WEAKER_WITH.test(key)) ||
      (gone.length > 0 && was !== false && was !== 'open' && WEAKER_WITHOUT.test(key)) ||
      (key === 'platforms' && is !== undefined && (was === undefined || gone.length > 0)) ||
      (ORDER.test(key) && is === 'any') ||
      (TOLERANCE.test(key) && Number(is ?? 0) > Number(was ?? 0));
    differ.compare({ kind: weakens ? 'weakened' : kindOf(key), subject: '' }, gone, come);
  }
}

/** The texts of input files, which `withoutContents` leaves out of the settings. */
export function compareInputFiles(differ: Differ, before: InputFiles = {}, after: InputFiles = {}): void {
  const textOf = (files: InputFiles, name: string) =>
    Object.hasOwn(files, name) && files[name] ? contentOfFile(files[name]) : '';
  for (const name of Object.keys({ ...before, ...after }))
    differ.compareTexts(
      { kind: 'input', subject: `the file ${name}` },
      textOf(before, name),
      textOf(after, name),
    );
}

export function withoutContents(files: InputFiles = {}): Map<string, unknown> {
  return new Map(Object.entries(files).map(([name, file]) => [name, withoutText(file)]));
}

function kindOf(key: string): ChangeKind {
  if (INPUT.test(key)) return 'input';
  if (COMMAND.test(key)) return 'command';
  return key === 'description' ? 'text' : 'setting';
}

/** An empty object says something below the top, as a file with no text does, and for the keys that choose a driver. */
function leavesOf(value: object, above = ''): [string, unknown][] {
  return entriesOf(value).flatMap(([name, item]): [string, unknown][] => {
    const key = above + name;
    if (item === null) return [];
    if (!isRecord(item) || above === 'files.') return [[key, item]];
    const leaves = leavesOf(item, `${key}.`);
    return leaves.length > 0 || /^(?:files|env|expect|copied)$/.test(key) ? leaves : [[key, item]];
  });
}
