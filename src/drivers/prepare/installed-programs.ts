import path from 'node:path';
import { excerpt } from '../../base/display';
import { warningAt } from '../../base/source';
import { placeOfCommand } from '../../model/fixture';
import { formatOf } from '../../model/schema';
import { isWithin, realPathOf, statOf } from '../../os/disk';
import { findExecutable } from '../../os/executable';
import { commandsIn } from '../../project/command-words';
import { CONFIG_NAME } from '../../project/config';
import { placeInConfig } from '../../project/project';
import { foldersOnPath } from './environment';
import type { PreparedRun } from './prepare';

/** Says where it is evident that a run will test an installed program in place of the project's. */
export function warnOfInstalledPrograms(prepared: PreparedRun): void {
  const { fixture, project, placeholders, work, shims, context } = prepared;
  for (const [index, folder] of foldersOnPath(project, placeholders).entries()) {
    if (isWithin(path.dirname(work), folder) || statOf(folder)) continue;
    const message = `the folder "${excerpt(placeholders.restore(folder))}" does not exist, so installed programs are run in place of its own. Build it, or correct "path" in ${CONFIG_NAME}.`;
    context.warn?.(warningAt(placeInConfig(project, ['path', index]) ?? placeOfCommand(fixture), message));
  }

  if (shims || !project.config.programs) return;
  const why =
    formatOf(fixture.metadata) < 2
      ? 'In format 1 that does not reach child processes. Put "format": 2 in "metadata".'
      : `Here that does not reach child processes, which takes a Unix system whose temporary folder allows execution. Put the program's folder under "path".`;
  for (const name of findInstalledChildren(prepared)) {
    const message = `a child process gets the installed "${excerpt(name)}", not the one under "programs". ${why}`;
    context.warn?.(warningAt(placeOfCommand(fixture), message));
  }
}

function findInstalledChildren({ fixture, project, placeholders, cwd, env }: PreparedRun): string[] {
  const { metadata, steps } = fixture;
  const { programs = {}, setup = [] } = project.config;
  // A command's own program is mapped in any format.
  const children = [...steps.map(({ args }) => args), ...setup, ...(metadata.setup ?? [])].flatMap((args) =>
    commandsIn(args).filter((command, index) => index > 0 || command.length < args.length),
  );
  return [...new Set(children.map(([name = '']) => name))].filter((name) => {
    const found = Object.hasOwn(programs, name) ? findExecutable(name, cwd, env) : undefined;
    const isFound = (word: string) =>
      realPathOf(path.resolve(project.root, placeholders.expand(word))) === realPathOf(found ?? '');
    return found !== undefined && !programs[name]?.some(isFound);
  });
}
