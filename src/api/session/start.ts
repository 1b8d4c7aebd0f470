import path from 'node:path';
import { messageOf, visible } from '../../base/display';
import { MAX_TIMEOUT_MS } from '../../base/limits';
import { DEFAULT_DRIVER } from '../../drivers/drivers';
import { withPool } from '../../engine/pool';
import { describeProblem } from '../../engine/record/person';
import { planStep } from '../../engine/record/record';
import { Recorder } from '../../engine/record/recorder';
import { ScriptedReplies } from '../../engine/replies/scripted-replies';
import { projectsIn } from '../../engine/targets';
import { firstStep } from '../../model/fixture';
import { statOf } from '../../os/disk';
import { secretsOf } from '../../project/placeholders';
import type { Setting } from '../../project/project';
import type { RecordingMode } from '../../record/user-link';
import { Redactor } from '../../secrets/redactor';
import { shareBuild } from './build';
import { readLaunchOptions } from './options';
import { Program } from './program';
import { saveRun } from './save';
import { LiveSession } from './session';
import type { LaunchOptions, Session } from './types';

const DEFAULT_WAIT_MS = 10_000;
const FROM_CODE: RecordingMode = {
  again: false,
  answers: false,
  attended: true,
  resizes: true,
  fromCode: true,
};

export async function startSession(given: LaunchOptions): Promise<Session> {
  const options = readLaunchOptions(given);
  const {
    args,
    env = {},
    files,
    outputs = [],
    terminal,
    proxy,
    clock,
    masks,
    timeoutMs = DEFAULT_WAIT_MS,
  } = options;
  const refuse = (why: string) => new Error(visible(`launch: ${why}`));
  const cwd = path.resolve(options.cwd ?? '.');
  if (!statOf(cwd)?.isDirectory()) throw refuse(`"${cwd}" is not a folder. Correct "cwd".`);
  const program = new Program();
  const { person, remarks } = program;
  const projects = projectsIn(cwd);
  const project = projects.projectOf(cwd);
  if (!project.ok) throw refuse(describeProblem(person, project.problems[0]));
  const planned = await planStep(
    { path: path.join(cwd, 'new.session.json'), text: '', bom: false },
    undefined,
    {
      args,
      cwd,
      env,
      files: [],
      inputs: files,
      outputs,
      terminal,
      proxy,
      clock,
      masks,
      paced: terminal ? undefined : true,
    },
    { project: project.value, driver: DEFAULT_DRIVER },
    person,
  );
  if (typeof planned === 'string') throw refuse(planned);
  const { draft, setting } = planned;
  const command = firstStep(draft).args;
  const redactor = new Redactor(secretsOf(setting.project));
  program.hide = (text) => redactor.hide(text);
  const replies = new ScriptedReplies(given.replies ?? {});
  replies.onRequest(() => program.changed());
  replies.onFailure((error) => program.fail(error));

  const build = options.build === false ? undefined : shareBuild(setting);
  const gone = withPool(1, async (pool) => {
    const built = await build?.outcome;
    if (built?.ok === false) return redactor.hide(built.why);
    return new Recorder(pool, person).record(draft, command, withoutBuild(setting), FROM_CODE, 0, replies);
  })
    .finally(() => build?.release())
    .then(
      (end) => program.ended(end),
      (error: unknown) => program.ended(messageOf(error)),
    );
  // The recording does not keep this process alive. A build and the setup commands have limits of their own.
  const keepAlive = setTimeout(() => undefined, MAX_TIMEOUT_MS);
  const fault = await Promise.race([program.started.then(() => undefined), gone.then(() => program.end)]);
  clearTimeout(keepAlive);
  if (typeof fault === 'string') throw refuse(fault);
  return new LiveSession({
    program,
    replies,
    args: command,
    timeoutMs,
    gone,
    save: (run, file) =>
      saveRun(run, path.resolve(cwd, file) + (/[\\/]$/.test(file) ? path.sep : ''), {
        setting,
        projects,
        remarks,
      }),
  });
}

function withoutBuild({ project, driver }: Setting): Setting {
  return { project: { ...project, config: { ...project.config, build: undefined } }, driver };
}
