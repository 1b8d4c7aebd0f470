import { readdirSync } from 'node:fs';
import path from 'node:path';
import { isRecord } from '../base/checks';
import { groupBy } from '../base/group-by';
import type { Source } from '../base/source';
import { unlessThrown } from '../base/unless-thrown';
import { addToList } from '../json/add-to-list';
import { parseJson } from '../json/document';
import { applyEdits } from '../json/splice';
import { valueAt } from '../json/validate';
import { relativePath } from '../os/disk';
import { CONFIG_NAME, DEFAULT_FIXTURES } from '../project/config';
import { literalGlob } from '../project/globs';

const PAGE = '.md';
const EMPTY_CONFIG: Source = { path: CONFIG_NAME, text: '{\n}\n', bom: false };

/** Few and narrow globs, from `root`, that match the transcripts in `files`. */
export function globsFor(root: string, files: readonly string[]): string[] {
  const names = [...new Set(files.map((file) => relativePath(root, path.resolve(root, file))))];
  return [...groupBy(names, (name) => path.posix.extname(name))]
    .flatMap(([ending, group]) => (ending === PAGE ? pageGlobs(root, group) : testGlobs(ending, group)))
    .sort();
}

/** One for each folder of the root, as deep as it can start. */
function testGlobs(ending: string, names: readonly string[]): string[] {
  if (ending === '') return names.map(literalGlob);
  const folders = names.map((name) => name.split('/').slice(0, -1));
  return [...groupBy(folders, ([top]) => top).values()].map((group) => {
    const [first] = group;
    const parting = first.findIndex((step, depth) => group.some((other) => other[depth] !== step));
    const shared = parting === -1 ? first : first.slice(0, parting);
    const below = group.some((folder) => folder.length > shared.length) ? ['**'] : [];
    return [...shared.map(literalGlob), ...below, `*${ending}`].join('/');
  });
}

/** A page can show any command, so pages go by name unless their folder holds no other. */
function pageGlobs(root: string, names: readonly string[]): string[] {
  return [...groupBy(names, (name) => path.posix.dirname(name))].flatMap(([folder, pages]) => {
    const entries = unlessThrown(() => readdirSync(path.join(root, folder))) ?? [];
    const isWhole = entries.filter((entry) => entry.endsWith(PAGE)).length === pages.length;
    return isWhole && folder !== '.' && pages.length > 1
      ? `${literalGlob(folder)}/*${PAGE}`
      : pages.map(literalGlob);
  });
}

/** The text of the config, which must be valid, with `globs` added to "fixtures". With no config, that of a new one. */
export function withFixtureGlobs(configSource: Source | undefined, globs: readonly string[]): string {
  const source = configSource ?? EMPTY_CONFIG;
  const document = parseJson(source);
  const config = document.ok && valueAt(document.value, []);
  if (!document.ok || !isRecord(config) || !Array.isArray(config.fixtures ?? []))
    throw new Error(`${source.path} is not a valid config. Correct it, then add the transcripts.`);
  const present = new Set(Array.isArray(config.fixtures) ? config.fixtures : []);
  const wanted = new Set(config.fixtures ? globs : [...DEFAULT_FIXTURES, ...globs]);
  const added = [...wanted].filter((glob) => !present.has(glob));
  return applyEdits(source.text, addToList(document.value, [], 'fixtures', added));
}
