import path from 'node:path';
import { isRecord } from '../../base/checks';
import { parseJson, placeAt } from '../../json/document';
import { valueAt } from '../../json/validate';
import { readSource, upFrom, workTreeOf } from '../../os/disk';
import { isFile } from './folders';
import { fault, field, fromRoot, isPlainText, orFault, programName, type Recipe } from './manifest';
import { interpreterOf } from '../../os/shebang';

const LOCKFILES = {
  'pnpm-lock.yaml': 'pnpm',
  'yarn.lock': 'yarn',
  'bun.lock': 'bun',
  'bun.lockb': 'bun',
  'package-lock.json': 'npm',
};

export function nodeRecipe(root: string, file: string): Recipe {
  const document = orFault(parseJson(orFault(readSource(file))));
  const manifest = valueAt(document, []);
  if (!isRecord(manifest))
    throw fault(placeAt(document, []), 'this is not an object. Put its keys in curly braces.');

  const programs = new Map<string, string[]>();
  const add = (name: unknown, script: unknown, at: string[]) => {
    const place = placeAt(document, at);
    if (typeof script !== 'string' || script === '' || path.isAbsolute(script) || !isPlainText(script)) {
      throw fault(place, '"bin" must name a file of the package. Give a relative path, such as "cli.js".');
    }
    const unscoped = typeof name === 'string' ? name.replace(/^@[^/]+\//, '') : name;
    programs.set(programName(unscoped, place), [...runtimeOf(root, script), fromRoot(root, script)]);
  };
  const { bin, name } = manifest;
  if (isRecord(bin)) for (const [key, script] of Object.entries(bin)) add(key, script, ['bin', key]);
  else if (bin !== undefined && bin !== null) add(name, bin, ['bin']);

  const builds = typeof field(manifest, 'scripts', 'build') === 'string';
  return {
    programs,
    build: builds ? [packageManager(root, manifest.packageManager), 'run', 'build'] : undefined,
  };
}

/** The interpreter is named, since a script gets its execute bit only when the package is installed. */
function runtimeOf(root: string, script: string): string[] {
  const [interpreter = 'node', ...flags] = interpreterOf(path.join(root, script)) ?? [];
  const name = path.basename(interpreter);
  const local = `node_modules/.bin/${name}`;
  return [isFile(root, local) ? fromRoot(root, local) : name, ...flags];
}

/** In a monorepo the lockfile is further up. */
function packageManager(root: string, declared: unknown): string {
  const named = typeof declared === 'string' ? /^(npm|pnpm|yarn|bun)@/.exec(declared)?.[1] : undefined;
  const above = upFrom(root);
  const locked = above
    .slice(0, above.indexOf(workTreeOf(root) ?? root) + 1)
    .flatMap((folder) => Object.entries(LOCKFILES).filter(([lockfile]) => isFile(folder, lockfile)));
  return named ?? locked[0]?.[1] ?? 'npm';
}
