import path from 'node:path';
import { excerpt } from '../../base/display';
import { listOf } from '../../base/listing';
import { warningAt, type Problem } from '../../base/source';
import type { Clock } from '../../model/clock';
import { placeOfCommand, type Fixture } from '../../model/fixture';
import type { Additions } from '../../os/additions';
import { clockLibrary, type Library } from '../../os/clock/library';
import { findOwnTimekeeper } from '../../os/clock/linking';
import { startClock } from '../../os/clock/start';
import { statOf } from '../../os/disk';
import { findExecutable } from '../../os/executable';
import type { Command } from '../../os/launch';
import { PASS_THE_TIME, passesTheTime } from '../../project/clock';
import { commandsIn } from '../../project/command-words';
import { interpreterOf } from '../../os/shebang';
import type { Project } from '../../project/project';
import { HOME_FOLDER } from './environment';
import type { RunFolders } from './run-folders';

/** Where a fixture's commands run. */
interface Site {
  project: Project;
  env: NodeJS.ProcessEnv;
  /** Finds a command's program. A string says why there is none. */
  resolve: (args: readonly string[]) => Command | string;
}

const VARIABLE = /\$\{?(\w+)\}?/g;
const NODE = /^node(?:js)?(?:\.exe)?$/i;

export async function startRunClock(
  clock: Clock,
  { folder, work, temp }: RunFolders,
): Promise<{ additions: Additions; library: Library }> {
  const library = await clockLibrary();
  const homes = [path.join(work, HOME_FOLDER)].filter(statOf);
  return { additions: startClock(clock, library, [work, folder, temp, ...homes]), library };
}

/** A warning for each program that the fixture evidently starts, and that will go by the real time. */
export function findUnsetClocks(
  fixture: Fixture,
  library: Library,
  { project, env, resolve }: Site,
): Problem[] {
  if (passesTheTime(project, fixture) && !isMendable(library)) return [];
  const seen = new Set<string>();
  const programs = fixture.steps.flatMap((step) => {
    const commands = commandsIn(step.script === undefined ? step.args : ['sh', '-c', step.script]);
    // More than one command means that the first is the shell which starts the others.
    return commands.slice(commands.length > 1 || step.script !== undefined ? 1 : 0).flatMap(([name = '']) => {
      // A peer of that name answers in the program's place.
      if (step.skipped || seen.has(name) || Object.hasOwn(project.config.peers ?? {}, name)) return [];
      seen.add(name);
      const word = name.replace(/["']/g, '').replace(VARIABLE, (whole, key: string) => env[key] ?? whole);
      const file = nativeProgramOf(resolve([word]));
      return file === undefined ? [] : { name: path.basename(word), file, step };
    });
  });
  const [first] = programs;
  if (first && 'lack' in library) {
    const names = listOf(programs.map(({ name }) => `"${name}"`));
    return [warningAt(placeOfCommand(fixture, first.step), describeLack(names, library))];
  }
  return programs.flatMap(({ name, file, step }) => {
    const message = describeOwnTimekeeper(name, file);
    return message === undefined ? [] : warningAt(placeOfCommand(fixture, step), message);
  });
}

/** Whether the library is missing for a reason that has a better remedy than giving programs the time as text. */
export function isMendable(library: Library): boolean {
  return 'lack' in library && library.remedy !== undefined;
}

export function isBeyondPlatform(library: Library): boolean {
  return 'lack' in library && !isMendable(library);
}

export function describeLack(programs: string, { lack, remedy }: Exclude<Library, { file: string }>): string {
  return `Retake cannot set the clock of ${programs}: ${lack}. ${remedy ?? PASS_THE_TIME}`;
}

export function describeOwnTimekeeper(name: string, file: string): string | undefined {
  const kind = findOwnTimekeeper(file);
  return kind && describeLack(`"${excerpt(name)}"`, { lack: `it is ${kind}, and goes by the real time` });
}

/** The file that runs a command, which for a script is its interpreter. Undefined for Node, whose clock is always set. */
export function nativeProgramOf(command: Command | string): string | undefined {
  if (typeof command === 'string') return undefined;
  const { executable, cwd, env } = command;
  const [interpreter] = interpreterOf(executable) ?? [];
  // A version manager's "node" is a shell script.
  if ([executable, interpreter ?? ''].some((each) => NODE.test(path.basename(each)))) return undefined;
  return interpreter === undefined ? executable : findExecutable(interpreter, cwd, env);
}
