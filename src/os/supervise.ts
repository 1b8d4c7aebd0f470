import type { Writable } from 'node:stream';
import { decodeBytes } from '../base/bytes';
import { lastLines } from '../base/display';
import { DRAIN_MS, MAX_STREAM_BYTES, mebibytes } from '../base/limits';
import type { Stream } from '../model/channels';
import type { Exit } from '../model/exit';
import { describeTimeout, readActivity, type Activity } from './activity';
import { describeSystemError, errorCode } from './disk';
import type { ProcessContext } from './context';
import { hasForker } from './forker';
import { forkerLauncher } from './forker-launcher';
import { signalGroup, unwrapped, type Command, type Launched } from './launch';
import { endLeftovers } from './leftovers';

/** A program while it runs. */
export interface Live {
  pid: number;
  stdin: Writable;
  stdinId: string | undefined;
  /** Aborts when the program has exited. */
  ended: AbortSignal;
  printed(stream: Stream): Buffer;
}

export interface Supervision {
  timeoutMs?: number;
  /** Where the user can raise it, if not in the config. */
  timeoutSetBy?: string;
  /** For a fixture's command: all that it leaves running is ended and named. Without `work`, its daemons go on. */
  leftovers?: { work?: string };
  /** All of its input, unless there is `drive`. */
  input?: Buffer;
  /** Gives the program its input as it runs. */
  drive?(live: Live): Promise<void>;
  onOutput?(stream: Stream, chunk: Buffer): void;
}

export type Ending =
  | { kind: 'exited'; exit: Exit }
  | { kind: 'timeout'; afterMs: number; setBy?: string; activity?: Activity }
  | { kind: 'overflow'; stream: Stream }
  | { kind: 'unstartable'; why: string }
  | { kind: 'cancelled' };

export interface Finished extends Record<Stream, string> {
  ending: Ending;
  /** The names of the children that it left running. */
  leftovers?: string[];
}

/** Runs a command to its end. Whatever happens, its whole process group is gone afterwards. */
export async function supervise(
  command: Command,
  options: Supervision,
  context: ProcessContext,
): Promise<Finished> {
  if (context.signal.aborted) return { ending: { kind: 'cancelled' }, stdout: '', stderr: '' };
  let child: Launched;
  try {
    const launcher = (await hasForker()) ? forkerLauncher : (await import('./node-launcher')).nodeLauncher;
    const input = options.drive ? undefined : (options.input ?? Buffer.alloc(0));
    child = await launcher.launch(unwrapped(command), { input, followed: options.onOutput !== undefined });
  } catch (error) {
    return { ending: unstartable(error), stdout: '', stderr: '' };
  }
  context.onGroup(child.pid, true, child.guarded);
  try {
    const finished = await watch(child, options, context.signal);
    return {
      ...finished,
      leftovers: options.leftovers && endLeftovers({ pid: child.pid, ...options.leftovers }),
    };
  } finally {
    child.end();
    context.onGroup(child.pid, false, child.guarded);
  }
}

function unstartable(error: unknown): Ending {
  const why =
    errorCode(error) === 'ENOENT'
      ? 'its interpreter or its working folder does not exist'
      : describeSystemError(error);
  return { kind: 'unstartable', why };
}

async function watch(child: Launched, options: Supervision, signal: AbortSignal): Promise<Finished> {
  let stopped: Ending | undefined;
  const stop = (ending: Ending) => {
    stopped ??= ending;
    signalGroup(child.pid, 'SIGKILL');
  };
  const cancel = () => stop({ kind: 'cancelled' });
  signal.addEventListener('abort', cancel);
  if (signal.aborted) cancel();
  const { timeoutMs, timeoutSetBy: setBy } = options;
  const timer =
    timeoutMs === undefined
      ? undefined
      : setTimeout(
          () =>
            stop({
              kind: 'timeout',
              afterMs: timeoutMs,
              setBy,
              activity: readActivity(child.pid, child.stdinId),
            }),
          timeoutMs,
        );

  const chunks: Record<Stream, Buffer[]> = { stdout: [], stderr: [] };
  const sizes = { stdout: 0, stderr: 0 };
  const closed = child.read((stream, chunk) => {
    if ((sizes[stream] += chunk.length) > MAX_STREAM_BYTES) stop({ kind: 'overflow', stream });
    else {
      chunks[stream].push(chunk);
      options.onOutput?.(stream, chunk);
    }
  });
  const printed = (stream: Stream) => Buffer.concat(chunks[stream]);

  const ended = options.drive && new AbortController();
  const { pid, stdinId } = child;
  const driving =
    ended && options.drive?.({ pid, stdin: child.stdin, stdinId, ended: ended.signal, printed });
  // Its error is thrown below, once the program has ended.
  driving?.catch(cancel);

  const exit = await child.exit.finally(() => {
    // Without a reason, it would make an error and a stack trace for every run.
    ended?.abort(null);
    clearTimeout(timer);
  });
  await Promise.all([driving, drain(closed)]);
  signal.removeEventListener('abort', cancel);
  return {
    ending: stopped ?? { kind: 'exited', exit },
    stdout: decodeBytes(printed('stdout')),
    stderr: decodeBytes(printed('stderr')),
  };
}

function drain(closed: Promise<unknown>): Promise<void> {
  return new Promise((resolve) => {
    // On a busy machine the timer can fire with output still unread, so one more round of reads comes first.
    const timer = setTimeout(() => setImmediate(resolve), DRAIN_MS);
    void closed.then(() => {
      clearTimeout(timer);
      resolve();
    });
  });
}

export function succeeded({ ending }: Finished): boolean {
  return ending.kind === 'exited' && ending.exit.code === 0;
}

/** Completes a sentence about the command: how it ended, and its last lines. */
export function describeEnding({ ending, stdout, stderr }: Finished, remedy = '', lines = 10): string {
  const tail = lastLines(stdout, lines) + lastLines(stderr, lines);
  const say = (what: string, next: string) => `${what}.${next && ` ${next}`}${tail}`;
  switch (ending.kind) {
    case 'exited':
      return say(
        ending.exit.signal ? `was ended by ${ending.exit.signal}` : `exited ${ending.exit.code ?? 0}`,
        remedy,
      );
    case 'timeout':
      return say(
        describeTimeout(ending.afterMs, ending.activity ?? { kind: 'unknown' }),
        `Fix the hang, or raise ${ending.setBy ?? '"timeoutMs" in retake.jsonc'}.`,
      );
    case 'overflow':
      return `printed more than the limit of ${mebibytes(MAX_STREAM_BYTES)} on ${ending.stream}. Make it print less.`;
    case 'unstartable':
      return `could not be started: ${ending.why}. Check the file, and its "#!" line if it is a script.`;
    case 'cancelled':
      return 'was cancelled.';
  }
}
