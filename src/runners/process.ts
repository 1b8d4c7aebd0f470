import { mkdirSync } from 'node:fs';
import path from 'node:path';
import type { JSONPath } from 'jsonc-parser';
import { CONFIG_NAME } from '../project/config';
import { describeSystemError, isWithin, realPathOf, statOf } from '../project/disk';
import { Placeholders } from '../project/placeholders';
import { placeInConfig } from '../project/project';
import type { Project, Setting } from '../project/project';
import { timeoutFor } from '../project/rules';
import { commandLine } from '../session/display';
import { placeOfCommand } from '../session/fixture';
import type { Fixture } from '../session/fixture';
import { placeAt } from '../session/json';
import { HOME_FOLDER, replayEnvironment, TEMP_FOLDER } from './environment';
import { describeMissing, findExecutable } from './executable';
import { playInput } from './input';
import type { Command } from './launch';
import { errored } from './replay';
import type { Replay, RunContext } from './replay';
import { withScratchFolder } from './scratch';
import { succeeded, supervise, unfinished } from './supervise';
import { readOutputFiles, writeInputFile } from './work-files';

/** The scratch folder and environment that a fixture's commands share. */
interface Stage {
  project: Project;
  work: string;
  cwd: string;
  env: NodeJS.ProcessEnv;
  placeholders: Placeholders;
  timeoutMs: number;
}

/** Starts the program itself, on pipes, in a fresh scratch folder. */
export function replayProcess(fixture: Fixture, setting: Setting, context: RunContext): Promise<Replay> {
  return withScratchFolder(context, async (work) => {
    const stage = makeStage(fixture, setting, work);
    return (await prepareStage(fixture, stage, context)) ?? (await runProgram(fixture, stage, context));
  });
}

function makeStage(fixture: Fixture, setting: Setting, work: string): Stage {
  const { project } = setting;
  const placeholders = new Placeholders({
    'retake.work': [work],
    'retake.root': [project.root, realPathOf(project.root)],
  });
  const cwd = path.resolve(project.root, placeholders.expand(project.config.cwd ?? work));
  for (const name of [HOME_FOLDER, TEMP_FOLDER]) mkdirSync(path.join(work, name));
  if (cwd !== work && isWithin(work, cwd)) mkdirSync(cwd, { recursive: true });
  const env = replayEnvironment(project, fixture.metadata, work, placeholders);
  return { project, work, cwd, env, placeholders, timeoutMs: timeoutFor(fixture, setting) };
}

/** Lays out `files` and runs `setup`, the config's before the fixture's. Returns what went wrong. */
async function prepareStage(
  fixture: Fixture,
  stage: Stage,
  context: RunContext,
): Promise<Replay | undefined> {
  const { project } = stage;
  const inConfig = (at: JSONPath) => placeInConfig(project, at) ?? placeOfCommand(fixture);
  const owners = [
    { ...project.config, place: inConfig },
    { ...fixture.metadata, place: (at: JSONPath) => placeAt(fixture, ['metadata', ...at]) },
  ];
  if (!statOf(stage.cwd)?.isDirectory()) {
    return errored(inConfig(['cwd']), `the folder "${stage.cwd}" does not exist. Correct "cwd".`);
  }
  for (const { files = {}, place } of owners) {
    for (const [name, file] of Object.entries(files)) {
      try {
        writeInputFile(path.join(stage.work, name), file, project.root, stage.placeholders);
      } catch (error) {
        const what = file.from === undefined ? `write "${name}"` : `copy "${file.from}" from the project`;
        return errored(
          place(['files', name]),
          `cannot ${what}: ${describeSystemError(error)}. Correct the path.`,
        );
      }
    }
  }
  for (const { setup = [], place } of owners) {
    for (const [index, args] of setup.entries()) {
      const command = resolveCommand(args, stage);
      if (typeof command === 'string') return errored(place(['setup', index]), command);
      const finished = await supervise(command, { timeoutMs: stage.timeoutMs }, context);
      if (!succeeded(finished))
        return unfinished(
          finished,
          place(['setup', index]),
          `setup "${commandLine(args)}"`,
          'It must succeed.',
        );
    }
  }
  return undefined;
}

async function runProgram(fixture: Fixture, stage: Stage, context: RunContext): Promise<Replay> {
  const { placeholders, timeoutMs } = stage;
  const command = resolveCommand(fixture.metadata.args, stage);
  if (typeof command === 'string') return errored(placeOfCommand(fixture), command);
  const finished = await supervise(
    command,
    { timeoutMs, drive: (live) => playInput(fixture, placeholders, timeoutMs, live) },
    context,
  );
  if (finished.ending.kind !== 'exited') return unfinished(finished, placeOfCommand(fixture), 'the program');

  let files: Map<string, string>;
  try {
    files = readOutputFiles(fixture, stage.work, placeholders);
  } catch (error) {
    const message = `cannot read the output files: ${describeSystemError(error)}. Narrow "outputs", or fix the program.`;
    return errored(placeAt(fixture, ['metadata', 'outputs']), message);
  }
  const output = {
    stdout: placeholders.restore(finished.stdout),
    stderr: placeholders.restore(finished.stderr),
    files,
  };
  const actual = { output, exit: finished.ending.exit, reportsRunError: false };
  return { kind: 'ran', actual, executable: command.executable, leadingArgs: command.leadingArgs };
}

/** The command to start, or why there is none. */
function resolveCommand(
  recorded: readonly string[],
  { project, cwd, env, placeholders }: Stage,
): (Command & { leadingArgs?: string[] }) | string {
  const [program = '', ...rest] = recorded.map((arg) => placeholders.expand(arg));
  const name = path.win32.basename(program);
  const { programs = {} } = project.config;
  const mapped = Object.hasOwn(programs, name)
    ? programs[name]?.map((arg) => placeholders.expand(arg))
    : undefined;
  const [argv0 = program, ...leading] = mapped ?? [];
  const from = mapped ? project.root : cwd;
  const executable = findExecutable(argv0, from, env);
  if (executable) {
    const leadingArgs = leading.length > 0 ? leading : undefined;
    return { executable, argv0, args: [...leading, ...rest], cwd, env, leadingArgs };
  }
  const remedy = mapped
    ? `Build it, or correct "${name}" under "programs"`
    : `Map "${name}" under "programs"`;
  return describeMissing(argv0, from, `${remedy} in ${CONFIG_NAME}.`);
}
