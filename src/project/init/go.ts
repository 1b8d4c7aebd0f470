import path from 'node:path';
import { excerpt } from '../../base/display';
import { startOf } from '../../base/source';
import { isWithin, readIfPresent, readSource, relativePath, upFrom } from '../../os/disk';

import { CONFIG_NAME } from '../config';
import { packageOfFixture } from '../sessions-folder';
import { foldersBelow, isFile, namesIn } from './folders';
import { isBuilt } from './go-constraints';
import { readDeclarations } from './go-source';
import { fault, fromRoot, isPlainText, isProgramName, orFault, type Recipe } from './manifest';

const OUTPUT_FOLDER = '.retake/bin';
const COMMAND_DEPTH = 3;

export function moduleNameIn(goMod: string): string | undefined {
  return /^\s*module\s+(?:\(\s*)?["`]?([^\s"`]+)/m.exec(goMod)?.[1];
}

export function goRecipe(root: string, file: string): Recipe {
  const module = moduleNameIn(orFault(readSource(file)).text);
  if (module === undefined) {
    throw fault(startOf(file), 'there is no "module" line. Add one, such as "module example.com/notes".');
  }
  const packages = new Map<string, string>();
  const notes: string[] = [];
  for (const folder of commandFolders(root)) {
    const [relative, mains] = [relativePath(root, folder), mainsIn(folder)];
    if (mains.length > 0 && !mains.includes(true))
      notes.push(
        `"./${excerpt(relative)}" is left out, since it is for another platform or needs a build tag. For a tag, add it to "build" with -tags, and map it under "programs".`,
      );
    if (!mains.includes(true)) continue;
    // Go names a binary after the last step of its import path that is not a major version.
    const name = path.posix.basename(path.posix.join(module, relative).replace(/\/v(?:[2-9]|[1-9]\d+)$/, ''));
    if (isProgramName(name) && isPlainText(relative) && !packages.has(name)) packages.set(name, relative);
  }
  if (packages.size === 0) return { programs: new Map(), notes };
  const binaryOf = (name: string) => fromRoot(root, `${OUTPUT_FOLDER}/${name}`);
  return {
    programs: new Map(Array.from(packages.keys(), (name) => [name, [binaryOf(name)]])),
    build: [
      'go',
      'build',
      '-o',
      `${OUTPUT_FOLDER}/`,
      ...Array.from(packages.values(), (folder) => (folder ? `./${folder}` : '.')),
    ],
    explanation: [`Go: the build writes these to ${OUTPUT_FOLDER}, which git should ignore.`],
    notes: [...notes, `The build writes to ${OUTPUT_FOLDER}. Add "/.retake/" to .gitignore.`],
  };
}

/** The Go packages that a config in `root` would govern: its commands, and those that hold `fixtures`. */
export function goPackagesIn(root: string, fixtures: readonly string[]): string[] {
  return [
    ...new Set([...commandFolders(root), ...fixtures.flatMap((file) => packageOfFixture(file) ?? [])]),
  ].filter((folder) => isWithin(root, folder) && !isNested(root, folder, CONFIG_NAME) && hasGoFiles(folder));
}

function commandFolders(root: string): string[] {
  const below = foldersBelow(path.join(root, 'cmd'), COMMAND_DEPTH).filter(
    (folder) =>
      !/\/(?:_|(?:testdata|vendor)(?:\/|$))/.test(relativePath(root, folder)) &&
      !isNested(root, folder, 'go.mod'),
  );
  return [root, ...below];
}

function isNested(root: string, folder: string, marker: string): boolean {
  return upFrom(folder).some((above) => above !== root && isWithin(root, above) && isFile(above, marker));
}

function hasGoFiles(folder: string): boolean {
  return namesIn(folder).some((name) => name.endsWith('.go'));
}

/** For each file that holds a program's `main`, whether a plain `go build` takes it here. */
function mainsIn(folder: string): boolean[] {
  return (hasGoFiles(folder) ? readDeclarations(folder) : []).flatMap(({ code, file }) => {
    const source = code.startsWith('func main(') && !file.endsWith('_test.go') ? readIfPresent(file) : '';
    return source && /^package main\b/m.test(source) ? isBuilt(file, source) : [];
  });
}
