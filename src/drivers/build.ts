import { commandLine } from '../base/display';
import type { Command } from '../os/launch';
import { describeEnding, succeeded, supervise } from '../os/supervise';
import { buildCommandsOf } from '../project/config';
import { secretsOf } from '../project/placeholders';
import type { Project } from '../project/project';
import { Echo } from '../secrets/echo';
import { Redactor } from '../secrets/redactor';
import type { RunContext } from './replay';
import { toolCommand, withoutSecrets } from './tool';

export type OnOutput = (text: string) => void;

const LINES_SHOWN = 20;

/** Runs the config's `build`. Returns why it failed, if it did. */
export async function buildProject(
  project: Project,
  onOutput: OnOutput,
  context: RunContext,
): Promise<string | undefined> {
  const { root, config } = project;
  for (const template of buildCommandsOf(config)) {
    const command = toolCommand(template, root, { 'retake.root': [root] }, 'Install it, or correct "build".');
    if (typeof command === 'string') return command;
    const env = { ...command.env, ...Object.fromEntries(project.givenSecrets ?? []) };
    const why = await runBuild({ ...command, env }, onOutput, context, new Redactor(secretsOf(project)));
    if (why !== undefined) return why;
  }
  return undefined;
}

/** A build has no time limit: a first one can take any time, and it can be cancelled. */
export async function runBuild(
  command: Command,
  onOutput: OnOutput,
  context: RunContext,
  redactor = new Redactor(),
): Promise<string | undefined> {
  onOutput(`$ ${commandLine([command.argv0 ?? command.executable, ...command.args])}\n`);
  const echoes = { stdout: new Echo(redactor, onOutput), stderr: new Echo(redactor, onOutput) };
  const finished = await supervise(
    command,
    { onOutput: (stream, chunk) => echoes[stream].write(chunk) },
    context,
  );
  for (const echo of Object.values(echoes)) echo.end();
  return succeeded(finished)
    ? undefined
    : `the build ${describeEnding(withoutSecrets(finished, { redactor }), 'Fix it, then run again.', LINES_SHOWN)}`;
}
