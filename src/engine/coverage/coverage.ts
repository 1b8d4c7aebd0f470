import path from 'node:path';
import { remember } from '../../base/remember';
import type { Problem } from '../../base/source';
import { readFixture } from '../../formats/formats';
import { hasFailed, recordedExit } from '../../model/exit';
import { eachStep, eventsOf, firstStep, type OneStep } from '../../model/fixture';
import type { Project } from '../../project/project';
import type { Projects } from '../../project/projects';
import { callReader, keyOf } from './calls';
import { commandNamer } from './commands';
import { requiredCommands } from './required';

export const OUTCOMES = ['succeeds', 'fails', 'signal', 'skipped'] as const;
export type Outcome = (typeof OUTCOMES)[number];

/** One step of a fixture. */
export interface ListedFixture {
  path: string;
  args: string[];
  outcome: Outcome;
}

export interface CommandCoverage {
  /** The program and subcommand words. */
  command: string[];
  fixtures: ListedFixture[];
  flags: { flag: string; fixtures: ListedFixture[] }[];
}

export interface Coverage {
  /** Sorted, as are the flags of each. */
  commands: CommandCoverage[];
  /** Why some fixtures could not be listed. */
  problems: Problem[];
}

export function findCoverage(files: readonly string[], projects: Projects): Coverage {
  const listed: ListedFixture[] = [];
  const problems: Problem[] = [];
  const governing = new Set<Project>();
  for (const file of files) {
    const fixture = readFixture(projects.read(file));
    if (!fixture.ok) problems.push(fixture.problems[0]);
    else
      for (const step of eachStep(fixture.value).filter(namesProgram))
        listed.push({ path: file, args: firstStep(step).args, outcome: outcomeOf(step) });
    const project = projects.projectOf(path.dirname(file));
    if (project.ok) governing.add(project.value);
  }
  const required = [...governing].flatMap(requiredCommands).filter((args) => Array.isArray(args));
  return { commands: byCommand(listed, required), problems };
}

/** A transcript's step may only set a variable, or open a block of the shell's. */
function namesProgram(step: OneStep): boolean {
  const { script, args } = firstStep(step);
  return script === undefined || !/^(?:\w+=|[({]|(?:export|if|for|while|until|case)?$)/.test(args[0] ?? '');
}

function outcomeOf(fixture: OneStep): Outcome {
  if (fixture.metadata.skip !== undefined || firstStep(fixture).skipped) return 'skipped';
  const exit = recordedExit(fixture);
  if (!hasFailed(exit)) return 'succeeds';
  // Under a harness, and in a program that catches it, an interrupt ends as an ordinary failure.
  return exit.signal !== undefined || eventsOf(fixture, 'signal').length > 0 ? 'signal' : 'fails';
}

function byCommand(fixtures: readonly ListedFixture[], required: readonly string[][]): CommandCoverage[] {
  const read = callReader([...fixtures.map(({ args }) => args), ...required]);
  const calls = new Map(fixtures.map((fixture) => [fixture, read(fixture.args)]));
  const commandOf = commandNamer([...calls.values()], required.map(read));
  const commands = new Map<string, { command: string[]; own: ListedFixture[] }>();
  for (const [fixture, call] of calls) {
    const command = commandOf(call);
    remember(commands, keyOf(command), () => ({ command, own: [] })).own.push(fixture);
  }
  return sorted(commands).map(([, { command, own }]) => {
    const flags = new Map<string, ListedFixture[]>();
    for (const fixture of own) {
      for (const name of new Set(calls.get(fixture)?.flags.map((flag) => flag.name)))
        remember(flags, name, () => []).push(fixture);
    }
    return {
      command,
      fixtures: own,
      flags: sorted(flags).map(([flag, users]) => ({ flag, fixtures: users })),
    };
  });
}

/** By code unit, so that a committed list does not depend on the locale. */
function sorted<Value>(map: ReadonlyMap<string, Value>): [string, Value][] {
  return [...map].sort(([a], [b]) => (a < b ? -1 : 1));
}
