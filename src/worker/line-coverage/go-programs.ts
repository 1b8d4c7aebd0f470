import { createHash } from 'node:crypto';
import path from 'node:path';
import { unlessThrown } from '../../base/unless-thrown';
import { runBuild, type OnOutput } from '../../drivers/build';
import { foldersOnPath, userEnvironment } from '../../drivers/prepare/environment';
import type { RunContext } from '../../drivers/replay';
import { toolCommand } from '../../drivers/tool';
import { isWithin, ownCacheFolder, relativePath } from '../../os/disk';
import { findExecutable, isGoProgram } from '../../os/executable';
import { supervise } from '../../os/supervise';
import type { Config } from '../../project/config';
import { namesIn } from '../../project/init/folders';
import { Placeholders } from '../../project/placeholders';
import type { Project } from '../../project/project';
import { goModulesOf, INSTALL_GO } from './go-modules';
import type { OwnFiles } from './own-files';

/** Of `go version -m`: the flags and variables that the binary was built with. */
const BUILD_SETTING = /^\tbuild\t(-(?:tags|ldflags|gcflags|asmflags|race)|CGO_\w+|GOEXPERIMENT)=(.*?)\r?$/gm;

/**
 * Builds each of the project's Go programs again with -cover, in Retake's cache, and gives a config that runs
 * those. The user's own build is only read: a Go binary tells which package it is, and how it was built.
 */
export async function withCoveredGoPrograms(
  project: Project,
  executables: readonly string[],
  own: OwnFiles,
  onOutput: OnOutput,
  context: RunContext,
): Promise<{ config: Config; warnings: string[] }> {
  const { root, config } = project;
  const [modules, warnings] = [goModulesOf(project, own), [] as string[]];
  if (modules.size === 0) return { config, warnings };
  const placeholders = new Placeholders({ 'retake.root': [root] });
  const fileOf = (word: string) =>
    unlessThrown(() => findExecutable(placeholders.expand(word), root, userEnvironment(root)));
  const folders = unlessThrown(() => foldersOnPath(project, placeholders)) ?? [];
  const words = [
    ...executables,
    ...Object.values(config.programs ?? {}).flat(),
    ...folders.flatMap((folder) => namesIn(folder).map((name) => path.join(folder, name))),
  ];

  const covered = new Map<string, string>();
  for (const file of new Set(words.flatMap((word) => fileOf(word) ?? []))) {
    if (!isGoProgram(file)) continue;
    const built = await buildCovered(file, modules, own, onOutput, context);
    if (typeof built === 'string') warnings.push(`"${relativePath(root, file)}" is left out: ${built}`);
    else if (built) covered.set(file, built.copy);
  }

  const withCover = (words: readonly string[]) =>
    withCoverInGoRun(words).map((word) => covered.get(fileOf(word) ?? '') ?? word);
  const copies = [...covered.values()];
  const programs = Object.fromEntries([
    ...copies.flatMap((copy) =>
      [copy, copy.replace(/\.exe$/, '')].map((name) => [path.basename(name), [copy]]),
    ),
    ...Object.entries(config.programs ?? {}).map(([name, command]) => [name, withCover(command)]),
  ]) as Config['programs'];
  const first = copies.map((copy) => path.dirname(copy));
  return { config: { ...config, programs, path: [...first, ...(config.path ?? [])] }, warnings };
}

/** `go run` builds in a temporary folder. Its -C has to come before any other flag. */
export function withCoverInGoRun(command: readonly string[]): readonly string[] {
  const start = command.findIndex((word) => path.parse(word).name === 'go');
  const afterFolder = (at: number) =>
    at + (command[at] === '-C' ? 2 : command[at]?.startsWith('-C=') ? 1 : 0);
  const verb = afterFolder(start + 1);
  return start !== -1 && command[verb] === 'run'
    ? command.toSpliced(afterFolder(verb + 1), 0, '-cover')
    : command;
}

/** Undefined for a program that is not the project's. A string says why there is no copy. */
async function buildCovered(
  file: string,
  modules: ReadonlyMap<string, string>,
  own: OwnFiles,
  onOutput: OnOutput,
  context: RunContext,
): Promise<{ copy: string } | string | undefined> {
  const goIn = (folder: string) => toolCommand(['go'], folder, {}, INSTALL_GO);
  const reader = goIn(own.folder);
  if (typeof reader === 'string') return reader;
  const { stdout: info } = await supervise({ ...reader, args: ['version', '-m', file] }, {}, context);
  const [name, module] = ['path', 'mod'].map((key) => new RegExp(`^\\t${key}\\t(\\S+)`, 'm').exec(info)?.[1]);
  if (name === 'command-line-arguments' && isWithin(own.folder, file))
    return 'it was built from a list of files. Build it as a package, as in "go build ./cmd/tool".';
  const folder = modules.get(module ?? '');
  if (name === undefined || folder === undefined) return undefined;

  const [go, cache] = [goIn(folder), ownCacheFolder()];
  if (typeof go === 'string') return go;
  if (!cache) return 'cannot create a cache folder. Set XDG_CACHE_HOME to a writable one.';
  const key = createHash('sha256').update(file).digest('hex').slice(0, 16);
  const copy = path.join(cache, 'go-cover', key, path.basename(file));
  const args = ['build', '-cover', '-buildvcs=false', '-o', copy];
  for (const [, setting = '', text = ''] of info.matchAll(BUILD_SETTING)) {
    const value = unlessThrown(() => (text.startsWith('"') ? (JSON.parse(text) as string) : text)) ?? '';
    if (setting.startsWith('-')) args.push(`${setting}=${value}`);
    else go.env[setting] = value;
  }
  return (await runBuild({ ...go, args: [...args, name] }, onOutput, context)) ?? { copy };
}
