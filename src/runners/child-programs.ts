import { chmodSync, mkdirSync, mkdtempSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { commandsIn } from '../project/command-words';
import { CONFIG_NAME } from '../project/config';
import { realPathOf } from '../project/disk';
import { interpreterOf } from '../project/init/shebang';
import { placeholdersIn } from '../project/placeholders';
import type { Placeholders } from '../project/placeholders';
import type { Project } from '../project/project';
import { remember } from '../project/remember';
import { findExecutable } from './executable';

/** A script for each name under `programs`, by which a child process gets the mapped program. */
export interface Shims {
  folder: string;
  /**
   * A mapping such as `["env", "A=1", "git"]` for "git" would start its own script again. So it has a folder of its
   * own, by its name here, and runs with a PATH that lacks it.
   */
  own: Map<string, string>;
}

interface Site {
  project: Project;
  placeholders: Placeholders;
  /** Without the scripts. */
  searchPath: string;
}

/** No honest program starts itself so many levels deep. */
const DEEPEST = 40;

/** By scratch folder and PATH. */
const shared = new WeakMap<Project, Map<string, Shims>>();

/** They are written once in `scratch`, or in the run's `folder` if they hold a value of this run. */
export function shimsFor(site: Site, scratch: string, folder: string): Shims {
  const { project, searchPath } = site;
  const byPath = remember(shared, project, () => new Map<string, Shims>());
  const key = `${scratch}\0${searchPath}`;
  const known = byPath.get(key);
  if (known) return known;
  if (
    searchPath.includes(folder) ||
    placeholdersIn(project.config.programs).some((name) => name !== 'retake.root')
  )
    return writeShims(site, mkdtempSync(path.join(folder, 'p')));
  const shims = writeShims(site, mkdtempSync(path.join(scratch, 'p')));
  // These hold no secret, and a child may be another user's.
  chmodSync(shims.folder, 0o755);
  byPath.set(key, shims);
  return shims;
}

/** The folders to put first on PATH. `except` is the mapped program that will get it. */
export function foldersOfShims({ folder, own }: Shims, except?: string): string[] {
  return [folder, ...[...own].flatMap(([name, each]) => (name === except ? [] : each))];
}

function writeShims(site: Site, folder: string): Shims {
  const shims: Shims = { folder, own: new Map() };
  for (const [name, template] of Object.entries(site.project.config.programs ?? {})) {
    if (name !== path.basename(name) || /^\.+$/.test(name)) continue;
    const command = template.map((word) => site.placeholders.expand(word));
    const own = startsOwnName(name, command, site) ? path.join(folder, `.${shims.own.size}`) : undefined;
    if (own) {
      mkdirSync(own);
      shims.own.set(name, own);
    }
    writeFileSync(path.join(own ?? folder, name), shimText(name, command, own, site), { mode: 0o755 });
  }
  return shims;
}

function startsOwnName(name: string, command: readonly string[], { project, searchPath }: Site): boolean {
  if (command[0] !== name) return commandsIn(command).some(([program]) => program === name);
  // The program itself is started by its path, but what a version manager puts in its place searches PATH again.
  const file = findExecutable(name, project.root, { PATH: searchPath });
  return !file || interpreterOf(file) !== undefined || !path.basename(realPathOf(file)).startsWith(name);
}

/** It looks for the file when it runs, since a setup command may be what builds it. */
function shimText(name: string, command: readonly string[], own: string | undefined, site: Site): string {
  const [given = '', ...leading] = command;
  const folders =
    given === path.basename(given) ? site.searchPath.split(path.delimiter).filter(Boolean) : [''];
  const files = folders.map((folder) => path.resolve(site.project.root, folder, given));
  const fail = (why: string, code: number) =>
    `printf '%s\\n' ${quoted(`retake: ${name}: ${why}`)} >&2; exit ${code}`;
  const entry = quoted(`${own ?? ''}:`);
  return [
    '#!/bin/sh',
    'export RETAKE_DEPTH=$((RETAKE_DEPTH + 1))',
    `[ $RETAKE_DEPTH -le ${DEEPEST} ] || { ${fail(`its entry under "programs" in ${CONFIG_NAME} starts itself without end. Have it name the installed program by its full path.`, 126)}; }`,
    ...(own ? [`case $PATH in *${entry}*) PATH=\${PATH%%${entry}*}\${PATH#*${entry}};; esac`] : []),
    ...files.map(
      (file) =>
        `[ -f ${quoted(file)} ] && [ -x ${quoted(file)} ] && exec ${[file, ...leading].map(quoted).join(' ')} "$@"`,
    ),
    fail(
      `command not found\n"${given}" is missing or not executable. Build it, or correct "${name}" under "programs" in ${CONFIG_NAME}.`,
      127,
    ),
    '',
  ].join('\n');
}

function quoted(word: string): string {
  return `'${word.replaceAll("'", "'\\''")}'`;
}

/** The first mapped name that a child of one of `commands` would evidently start, and the installed file that it gets. */
export function findInstalledChild(
  commands: readonly (readonly string[])[],
  { project, placeholders, searchPath }: Site,
): { name: string; file: string } | undefined {
  const { programs = {} } = project.config;
  for (const args of commands) {
    // The command itself is mapped in any format.
    for (const [name = ''] of commandsIn(args).filter(
      (child, index) => index > 0 || child.length < args.length,
    )) {
      const mapped = Object.hasOwn(programs, name) ? programs[name] : undefined;
      const find = (given: string) =>
        findExecutable(placeholders.expand(given), project.root, { PATH: searchPath });
      const file = mapped && find(name);
      if (
        file &&
        !mapped.some(
          (word) =>
            word.includes('/') &&
            realPathOf(path.resolve(project.root, placeholders.expand(word))) === realPathOf(file),
        )
      )
        return { name, file };
    }
  }
  return undefined;
}
