import path from 'node:path';
import { commandLine } from '../../base/display';
import { groupBy } from '../../base/group-by';
import { splitCommandLine } from '../../base/shell-words';
import { errorAt, startOf, type Problem } from '../../base/source';
import { relativePath } from '../../os/disk';
import { placeInConfig, type Project } from '../../project/project';
import { isRequiredFlow } from '../../project/require-config';
import { callReader, keyOf, type Call } from './calls';

export interface Recorded {
  path: string;
  args: string[];
  skipped: boolean;
}

/** For each entry of `require`, its arguments or what is wrong with it. A flow has neither. */
export function requiredCommands({ config }: Project): (string[] | string | undefined)[] {
  return (config.require ?? []).map((entry) => {
    if (isRequiredFlow(entry)) return undefined;
    return typeof entry === 'string' ? splitCommandLine(entry) : entry;
  });
}

/** An error for each command of `require` that none of the project's fixtures runs. */
export function unmetRequirements(project: Project, fixtures: readonly Recorded[], cwd: string): Problem[] {
  const entries = requiredCommands(project);
  const read = callReader([
    ...fixtures.map(({ args }) => args),
    ...entries.filter((args) => Array.isArray(args)),
  ]);
  const calls = fixtures.map((fixture) => ({ ...fixture, call: read(fixture.args) }));
  const folder = relativePath(cwd, commonestFolder(fixtures) ?? path.join(project.root, 'sessions'));

  return entries.flatMap((args, index) => {
    const error = (message: string) =>
      errorAt(placeInConfig(project, ['require', index]) ?? startOf(project.root), message);
    if (args === undefined) return [];
    if (typeof args === 'string') return [error(`this is not a command: ${args}`)];
    const wanted = read(args);
    const matching = calls.filter(({ call }) => covers(call, wanted));
    if (matching.some(({ skipped }) => !skipped)) return [];
    const lack = matching.length > 0 ? 'has only skipped fixtures' : 'has no fixture';
    const record = commandLine(['retake', 'record', `${folder || '.'}/`, '--', ...args]);
    return [error(`"${commandLine(args)}" is required, and ${lack}. Record one: ${record}`)];
  });
}

function covers(call: Call, wanted: Call): boolean {
  return (
    keyOf(call.program) === keyOf(wanted.program) &&
    wanted.operands.every((operand, index) => call.operands[index] === operand) &&
    wanted.flags.every(({ name, value }) =>
      call.flags.some((flag) => flag.name === name && (value === undefined || flag.value === value)),
    )
  );
}

/** A new fixture is surest to be found, and to get the same driver, where most others are. */
export function commonestFolder(fixtures: readonly { path: string }[]): string | undefined {
  const byFolder = groupBy(fixtures, (fixture) => path.dirname(fixture.path));
  return [...byFolder].sort(([, a], [, b]) => b.length - a.length)[0]?.[0];
}
