import { once } from 'node:events';
import path from 'node:path';
import { messageOf, visible } from '../../base/display';
import { MAX_TIMEOUT_MS } from '../../base/limits';
import { DEFAULT_DRIVER } from '../../drivers/drivers';
import { withPool } from '../../engine/pool';
import type { Command } from '../../engine/record/draft';
import { describeProblem } from '../../engine/record/person';
import { planStep } from '../../engine/record/record';
import { Recorder } from '../../engine/record/recorder';
import { ScriptedReplies } from '../../engine/replies/scripted-replies';
import { projectsIn } from '../../engine/targets';
import { firstStep, type Fixture } from '../../model/fixture';
import { isFlow } from '../../model/flow';
import { statOf } from '../../os/disk';
import { secretsOf } from '../../project/placeholders';
import type { Setting } from '../../project/project';
import type { RecordingMode } from '../../record/user-link';
import { Redactor } from '../../secrets/redactor';
import { shareBuild } from './build';
import type { CheckedOptions } from './options';
import { Program } from './program';
import { saveRun } from './save';
import type { SaveOptions } from './types';

export interface Launched {
  program: Program;
  replies: ScriptedReplies;
  /** As the fixture has them, without secrets. */
  args: readonly string[];
  /** The names of the secrets that have a value. */
  secrets: readonly string[];
  timeoutMs: number;
  /** Settles when no process, port or folder is left. */
  gone: Promise<void>;
  save(run: Fixture, file: string, options: SaveOptions): Promise<string>;
}

type Start = CheckedOptions & Pick<Command, 'terminal' | 'browser' | 'desktop'> & { timeoutMs?: number };

const DEFAULT_WAIT_MS = 10_000;
const FROM_CODE: RecordingMode = {
  again: false,
  answers: false,
  attended: true,
  resizes: true,
  fromCode: true,
};

/** Settles once the program runs. `call` is the function that the user called. */
export async function startRecording(call: string, options: Start): Promise<Launched> {
  const { args, env = {}, files, outputs = [], terminal, browser, desktop, proxy, clock, masks } = options;
  const { signal, timeoutMs = DEFAULT_WAIT_MS } = options;
  const refuse = (why: string) => new Error(visible(`${call}: ${why}`));
  const hasFace = isFlow({ metadata: { browser, desktop } });
  const cwd = path.resolve(options.cwd ?? '.');
  if (!statOf(cwd)?.isDirectory()) throw refuse(`"${cwd}" is not a folder. Correct "cwd".`);
  const program = new Program(hasFace);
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
      browser,
      desktop,
      proxy,
      clock,
      masks,
      paced: terminal || hasFace ? undefined : true,
    },
    { project: project.value, driver: DEFAULT_DRIVER },
    person,
  );
  if (typeof planned === 'string') throw refuse(planned);
  const { draft, setting } = planned;
  const command = firstStep(draft).args;
  const secrets = secretsOf(setting.project);
  const redactor = new Redactor(secrets);
  program.hide = (text) => redactor.hide(text);
  const replies = new ScriptedReplies(options.replies ?? {});
  replies.onRequest(() => program.changed());
  replies.onFailure((error) => program.fail(error));

  signal?.throwIfAborted();
  const close = () => program.close();
  signal?.addEventListener('abort', close);
  const closed = once(person.signal, 'abort').then(() => undefined);
  const build = options.build === false ? undefined : shareBuild(setting);
  const gone = withPool(1, async (pool) => {
    const built = await Promise.race([build?.outcome, closed]);
    if (built?.ok === false) return redactor.hide(built.why);
    return new Recorder(pool, person).record(draft, command, withoutBuild(setting), FROM_CODE, 0, replies);
  })
    .finally(() => {
      signal?.removeEventListener('abort', close);
      return build?.release();
    })
    .then(
      (end) => program.ended(end),
      (error: unknown) => program.ended(messageOf(error)),
    );
  // The recording does not keep this process alive. A build and the setup commands have limits of their own.
  const keepAlive = setTimeout(() => undefined, MAX_TIMEOUT_MS);
  const fault = await Promise.race([program.started.then(() => undefined), gone.then(() => program.end)]);
  clearTimeout(keepAlive);
  if (typeof fault === 'string') {
    signal?.throwIfAborted();
    throw refuse(fault);
  }
  return {
    program,
    replies,
    args: command,
    secrets: [...secrets.keys()],
    timeoutMs,
    gone,
    save(run, file, saveOptions) {
      const target = path.resolve(cwd, file) + (/[\\/]$/.test(file) ? path.sep : '');
      return saveRun(run, target, { setting, projects, remarks }, saveOptions);
    },
  };
}

function withoutBuild({ project, driver }: Setting): Setting {
  return { project: { ...project, config: { ...project.config, build: undefined } }, driver };
}
