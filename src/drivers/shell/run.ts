import { decodeBytes } from '../../base/bytes';
import { excerpt, lastLines } from '../../base/display';
import { remember } from '../../base/remember';
import { placeOf, warningAt } from '../../base/source';
import { OutOfTime } from '../../compare/budget';
import { describeShellEnd, SHELL_END_REMEDY } from '../../compare/shape';
import type { Exit } from '../../model/exit';
import { placeOfCommand, stepAt, type Fixture, type OneStep, type Step } from '../../model/fixture';
import type { PrintedFolders } from '../../model/run';
import { describeTimeout } from '../../os/activity';
import { withAdditions } from '../../os/additions';
import { findExecutable } from '../../os/executable';
import { succeeded } from '../../os/supervise';
import { CONFIG_NAME } from '../../project/config';
import type { Setting } from '../../project/project';
import { EventLog } from '../../record/event-log';
import type { LiveRun } from '../../record/live-run';
import type { UserLink } from '../../record/user-link';
import { Echo } from '../../secrets/echo';
import type { Recorded, Recording } from '../driver';
import { leftoverWarning, unfinished } from '../endings';
import { withShims } from '../prepare/child-programs';
import { resolveCommand, type PreparedRun } from '../prepare/prepare';
import { recordSteps } from '../prepare/record';
import { replaySteps } from '../prepare/replay';
import type { LiveRunner, Played } from '../prepare/steps';
import { errored, type Replay, type RunContext, type StepRun, type Stopped } from '../replay';
import { withoutSecrets } from '../tool';
import { Shell } from './shell';

const LINES_SHOWN = 10;
const REDIRECTS_SHELL = /\bexec +[1&]?>/;

export function replay(fixture: Fixture, setting: Setting, context: RunContext): Promise<Replay> {
  return replaySteps(fixture, settingFor(fixture, setting), context, (prepared) => new ShellRunner(prepared));
}

export async function record(recording: Recording, context: RunContext): Promise<Recorded> {
  const { fixture } = recording;
  const setting = settingFor(fixture, recording.setting);
  try {
    return await recordSteps({ ...recording, setting }, context, (prepared) => new ShellRunner(prepared));
  } catch (error) {
    const pattern = fixture.transcript?.interruptedPattern?.();
    if (!pattern || !(error instanceof OutOfTime)) throw error;
    return errored(placeOf(fixture.source, pattern), error.aboutPattern());
  }
}

const withoutFolder = new WeakMap<Setting, Setting>();

/** A test that counts on an empty folder must never start in the project. */
function settingFor({ transcript }: Fixture, setting: Setting): Setting {
  if (!transcript?.ownsFolder) return setting;
  return remember(withoutFolder, setting, () => {
    const config = { ...setting.project.config, cwd: undefined, files: undefined, setup: undefined };
    return { ...setting, project: { ...setting.project, config } };
  });
}

interface Ran {
  kind: 'ran';
  exit: Exit;
  endsShell: boolean;
}

/** Runs the steps of a transcript in one shell. */
class ShellRunner implements LiveRunner {
  private readonly command: StepRun['command'] | Stopped;
  private shell: Shell | undefined;
  /** Of the latest step that ran. */
  private status = 0;
  /** The last that is not skipped. */
  private readonly last: Step | undefined;

  constructor(private readonly prepared: PreparedRun) {
    const { fixture, project, env, shims, additions } = prepared;
    const [name = '', ...options] = fixture.transcript?.shell ?? [];
    const found = findExecutable(name, project.root, env);
    const command = resolveCommand([found ?? name, ...options], {
      ...prepared,
      project: { ...project, config: {} },
    });
    // Its name is in its messages, and cram starts it by its path. Every program under "programs" is for its commands.
    this.command =
      typeof command === 'string'
        ? errored(
            placeOfCommand(fixture),
            `the shell "${excerpt(name)}" was not found. Install it, or name another with the option "shell" of cram.`,
          )
        : { ...command, env: withAdditions(shims ? withShims(env, shims, '') : env, additions) };
    this.last = fixture.steps.findLast(({ skipped }) => !skipped);
  }

  async play(step: OneStep): Promise<Played | Stopped> {
    const { command } = this;
    if ('kind' in command) return command;
    const chunks: Buffer[] = [];
    const { debug } = this.prepared.context;
    const ran = await this.run(step, chunks, (chunk) => debug?.onOutput('stdout', chunk));
    if (ran.kind !== 'ran') return ran;
    const { exit, endsShell } = ran;
    const seen = () => {
      const { text, folders } = this.restore(chunks);
      return { exit, endsShell, folders, printed: { stdout: text, stderr: '' } };
    };
    return { kind: 'played', command, isLast: endsShell, seen };
  }

  async record(step: OneStep, userLink: UserLink): Promise<LiveRun | Stopped> {
    const { placeholders, traffic, context } = this.prepared;
    const [eventLog, chunks] = [new EventLog(), [] as Buffer[]];
    const echo = new Echo(placeholders.redactor, (text) =>
      userLink.notify({ kind: 'printed', stream: 'stdout', text }),
    );
    traffic?.listen((entry) => eventLog.addTraffic(entry));
    // It does not say that it has started, so an interrupt cancels the recording. A transcript holds no signal.
    userLink.listen((input) => {
      if (input.kind === 'bytes')
        context.warn?.(
          warningAt(
            placeOfCommand(step),
            'The command got none of your input, since a transcript holds none. Give it input with a pipe or a here-document.',
          ),
        );
    });
    const ran = await this.run(step, chunks, (chunk) => {
      eventLog.add('stdout', chunk);
      echo.write(chunk);
    });
    echo.end();
    if (ran.kind !== 'ran') return ran;
    if (ran.endsShell)
      return errored(placeOfCommand(step), `${describeShellEnd(ran.exit)}. ${SHELL_END_REMEDY}`);
    return {
      kind: 'ran',
      exit: ran.exit,
      stderr: '',
      eventLog,
      stdinClosed: false,
      folders: () => this.restore(chunks).folders,
    };
  }

  async close(): Promise<void> {
    await this.shell?.close();
    const { fixture, context } = this.prepared;
    if (this.shell?.leftovers?.length)
      context.warn?.(leftoverWarning(placeOfCommand(stepAt(fixture, -1)), 'the shell', this.shell.leftovers));
  }

  private async run(
    fixture: OneStep,
    chunks: Buffer[],
    onOutput?: (chunk: Buffer) => void,
  ): Promise<Ran | Stopped> {
    const { prepared, command } = this;
    const { timeoutMs, traffic, placeholders } = prepared;
    const [{ script = '', skipped, span }] = fixture.steps;
    if ('kind' in command) return command;
    const ran = (exit: Exit, endsShell = false): Ran => ({ kind: 'ran', exit, endsShell });
    const isLast = span === this.last?.span;
    const shell = skipped ? undefined : (this.shell ??= new Shell(command, prepared.work, prepared.context));
    // The marks around a step are commands too, and have their own status.
    const asksStatus = fixture.transcript?.keepsStatus && this.status !== 0 && script.includes('$?');
    const text = asksStatus ? `(exit ${this.status}) && :; ${script}` : script;
    const end = await shell?.run(text, { isLast, timeoutMs }, (chunk) => {
      chunks.push(chunk);
      onOutput?.(chunk);
    });
    await traffic?.drain();
    if (end?.kind === 'done') this.status = end.code;
    if (!end || end.kind === 'done') return ran({ code: end?.code ?? 0 });

    const printed = this.textOf(chunks);
    const refuse = (message: string) =>
      errored(placeOfCommand(fixture), message + lastLines(placeholders.redactor.hide(printed), LINES_SHOWN));
    if (end.kind === 'timeout')
      return refuse(
        `the command ${describeTimeout(timeoutMs, end.activity)}. Fix the hang, or raise "timeoutMs" in ${CONFIG_NAME}.`,
      );
    // After a last step the shell ends by itself, with the status of a mark that went elsewhere.
    const isRedirected =
      end.kind === 'ended' && end.started && succeeded(end.finished) && REDIRECTS_SHELL.test(script);
    if (end.kind === 'lost' || isRedirected)
      return refuse(
        'the shell did not report the end of this command. If it redirects the output of the shell itself, as "exec >file" does, undo that in the same command.',
      );
    const { ending } = end.finished;
    if (ending.kind !== 'exited')
      return unfinished(withoutSecrets(end.finished, placeholders), placeOfCommand(fixture), 'the shell');
    if (!end.started)
      return refuse(
        'the shell cannot read this as a whole command. Close each quote, here-document and block, and start each further line of a command with "> ".',
      );
    const { skipStatus } = fixture.transcript ?? {};
    if (skipStatus !== undefined && ending.exit.code === skipStatus)
      return {
        kind: 'skipped',
        reason: `the shell exited ${skipStatus}, at line ${placeOfCommand(fixture).range.start.line + 1}`,
      };
    // A last command "exit" has reached the end.
    return ran(ending.exit, !isLast || ending.exit.code !== 0 || printed.length > 0);
  }

  private textOf(chunks: readonly Buffer[]): string {
    const text = decodeBytes(Buffer.concat(chunks));
    return this.shell?.unwrap(text) ?? text;
  }

  private restore(chunks: readonly Buffer[]): { text: string; folders: PrintedFolders } {
    const { placeholders, cwd, temp } = this.prepared;
    const live = this.textOf(chunks);
    const text = placeholders.restore(live);
    const lines = new Map<string, string>();
    if (!text.includes('${retake.')) return { text, folders: { start: '', lines } };
    const real = placeholders.restore(live, undefined, true).split('\n');
    for (const [index, line] of text.split('\n').entries())
      if (line !== real[index]) lines.set(line, real[index] ?? line);
    return { text, folders: { start: placeholders.restore(cwd), temp, lines } };
  }
}
