import { chmodSync, mkdirSync, mkdtempSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { remember } from '../../base/remember';
import { inQuotes } from '../../base/shell-words';
import { realPathOf } from '../../os/disk';
import { findExecutable } from '../../os/executable';
import { RUNS_SHELL_SCRIPTS } from '../../os/platform';
import { commandsIn } from '../../project/command-words';
import { CONFIG_NAME } from '../../project/config';
import { interpreterOf } from '../../os/shebang';
import { hasStandIn } from '../../project/peer-config';
import { placeholdersIn, type Placeholders } from '../../project/placeholders';
import type { Project } from '../../project/project';
import { withFirstOnPath } from './environment';
import type { RunFolders } from './run-folders';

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
  env: NodeJS.ProcessEnv;
}

/** No honest program starts itself so many levels deep. */
const DEEPEST = 40;

/** By scratch folder and PATH. */
const shared = new WeakMap<Project, Map<string, Shims | undefined>>();

/** Undefined if nothing is mapped, or if this system cannot run them. */
export function shimsFor(site: Site, { scratch, folder }: RunFolders): Shims | undefined {
  const { programs } = site.project.config;
  if (!programs || !RUNS_SHELL_SCRIPTS) return undefined;
  const key = `${scratch}\0${site.env.PATH ?? ''}`;
  const byPath = remember(shared, site.project, () => new Map<string, Shims | undefined>());
  const isOfThisRun =
    !byPath.has(key) &&
    (key.includes(folder) || placeholdersIn(programs).some((name) => name !== 'retake.root'));
  const shims = isOfThisRun
    ? writeShims(site, folder)
    : remember(byPath, key, () => writeShims(site, scratch));
  if (shims) site.placeholders.folders.add('retake.programs', shims.folder);
  return shims;
}

/** The environment of a command that is started as `name`. */
export function withShims(env: NodeJS.ProcessEnv, { folder, own }: Shims, name: string): NodeJS.ProcessEnv {
  return withFirstOnPath(env, [folder, ...[...own].flatMap(([other, each]) => (other === name ? [] : each))]);
}

function writeShims(site: Site, parent: string): Shims | undefined {
  const folder = mkdtempSync(path.join(parent, 'p'));
  // A child may be another user's. Whether that user gets this far is up to the folders above.
  chmodSync(folder, 0o755);
  const shims: Shims = { folder, own: new Map() };
  for (const [name, template] of Object.entries(site.project.config.programs ?? {})) {
    if (name !== path.basename(name) || /^\.+$/.test(name)) continue;
    const command = template.map((word) => site.placeholders.expand(word));
    const own = startsOwnName(name, command, site) ? path.join(folder, `.${shims.own.size}`) : undefined;
    if (own) {
      mkdirSync(own);
      shims.own.set(name, own);
    }
    const file = path.join(own ?? folder, name);
    writeFileSync(file, shimText(name, command, own, site), { mode: 0o755 });
    // A temporary folder may forbid execution.
    if (!findExecutable(file, folder, {})) return undefined;
  }
  return shims;
}

function startsOwnName(name: string, command: readonly string[], { project, env }: Site): boolean {
  if (command[0] !== name) return commandsIn(command).some(([program]) => program === name);
  // The program itself is started by its path, but what a version manager puts in its place searches PATH again.
  const file = findExecutable(name, project.root, env);
  return !file || interpreterOf(file) !== undefined || !path.basename(realPathOf(file)).startsWith(name);
}

/** It looks for the file when it runs, since a setup command may be what builds it. */
function shimText(name: string, command: readonly string[], own: string | undefined, site: Site): string {
  const [given = '', ...leading] = command;
  const folders =
    given === path.basename(given) ? (site.env.PATH ?? '').split(path.delimiter).filter(Boolean) : [''];
  const files = folders.map((folder) => path.resolve(site.project.root, folder, given));
  // In a shell's words, which no bless accepts.
  const fail = (why: string, code: number) =>
    `printf '%s\\n' ${inQuotes(`sh: ${name}: command not found\nretake: ${why}`)} >&2; exit ${code}`;
  const entry = inQuotes(`${own ?? ''}:`);
  return [
    '#!/bin/sh',
    'export RETAKE_DEPTH=$((RETAKE_DEPTH + 1))',
    `[ $RETAKE_DEPTH -le ${DEEPEST} ] || { ${fail(`"${name}" under "programs" in ${CONFIG_NAME} starts itself without end. Have it name the installed program by its full path.`, 126)}; }`,
    ...(own ? [`case $PATH in *${entry}*) PATH=\${PATH%%${entry}*}\${PATH#*${entry}};; esac`] : []),
    ...(given !== name && hasStandIn(given, site.project.config.peers)
      ? [`exec ${command.map(inQuotes).join(' ')} "$@"`]
      : []),
    ...files.map(
      (file) =>
        `[ -f ${inQuotes(file)} ] && [ -x ${inQuotes(file)} ] && exec ${[file, ...leading].map(inQuotes).join(' ')} "$@"`,
    ),
    fail(
      `"${given}" is missing or not executable. Build it, or correct "${name}" under "programs" in ${CONFIG_NAME}.`,
      127,
    ),
    '',
  ].join('\n');
}
