import { decodeBytes } from '../base/bytes';
import { MAX_STREAM_BYTES } from '../base/limits';
import type { RunContext } from '../drivers/replay';
import { readActivity } from './activity';
import { identityOf, LOST, systemError, takeForker } from './forker';
import type { Forker } from './forker';
import { signalGroup } from './launch';
import type { Command } from './launch';
import { endLeftovers } from './leftovers';
import { exitOf } from './signals';
import { unstartable } from './supervise';
import type { Ending, Finished } from './supervise';

interface Terms {
  input: Buffer;
  timeoutMs: number;
  timeoutSetBy: string | undefined;
  work: string;
}

/** Waking this process for each short program would cost as much as the program. */
const GATHER_MS = 10;

/** The runs under way in a process are those of one job, so they share a signal. */
let queue: { forker: Promise<Forker | undefined>; runs: number; cancel: () => void } | undefined;

/** Whether `runQueued` would run anything on this system. */
export async function canQueue(): Promise<boolean> {
  const forker = await takeForker();
  forker?.release();
  return forker !== undefined;
}

/**
 * As `supervise`, for a program that needs no attention: the forker runs it by itself, after those queued before it.
 * Undefined where there is no forker, and then nothing has been started.
 */
export async function runQueued(
  command: Command,
  terms: Terms,
  context: RunContext,
): Promise<Finished | undefined> {
  const { signal } = context;
  if (!queue) {
    const forker = takeForker();
    queue = { forker, runs: 0, cancel: () => void forker.then((taken) => taken?.end()) };
    signal.addEventListener('abort', queue.cancel);
  }
  const own = queue;
  own.runs++;
  let forker: Forker | undefined;
  try {
    forker = await own.forker;
    if (signal.aborted) return { ending: { kind: 'cancelled' }, stdout: '', stderr: '' };
    return forker && (await follow(forker, command, terms, context));
  } finally {
    if (--own.runs === 0) {
      queue = undefined;
      signal.removeEventListener('abort', own.cancel);
      forker?.release();
    }
  }
}

function follow(forker: Forker, command: Command, terms: Terms, context: RunContext): Promise<Finished> {
  const { input, timeoutMs, timeoutSetBy: setBy, work } = terms;
  const printed = { stdout: [] as Buffer[], stderr: [] as Buffer[] };
  const sizes = { stdout: 0, stderr: 0 };
  let program: ReturnType<typeof identityOf> | undefined;
  let ending: Ending | undefined;
  let leftovers: string[] | undefined;
  const endRest = () => (leftovers ??= program && endLeftovers({ pid: program.pid, work }));
  const stop = (why: Ending | undefined) => {
    ending = ending?.kind === 'exited' ? why : (ending ?? why);
    if (program) signalGroup(program.pid, 'SIGKILL');
  };

  return new Promise((resolve, reject) => {
    forker.run(command, { gatherMs: GATHER_MS, timeoutMs, input }, (kind, body) => {
      if (kind === '1' || kind === '2') {
        const stream = kind === '1' ? 'stdout' : 'stderr';
        if ((sizes[stream] += body.length) > MAX_STREAM_BYTES) stop({ kind: 'overflow', stream });
        else printed[stream].push(body);
      } else if (kind === 'P') program = identityOf(body);
      else if (kind === 'S') ending ??= { kind: 'exited', exit: exitOf(Number(body.toString())) };
      else if (kind === 'N') leftovers = [];
      else if (kind === 'E') ending = unstartable(systemError(Number(body.toString())));
      else if (kind === 'T') {
        const activity = program && readActivity(program.pid, program.stdinId);
        stop({ kind: 'timeout', afterMs: timeoutMs, setBy, activity });
      } else if (kind === 'L') {
        endRest();
        forker.send('X');
      } else if (kind === 'F' && ending) {
        context.onTimed?.(Number(body.toString()) * 1000);
        const [stdout, stderr] = [Buffer.concat(printed.stdout), Buffer.concat(printed.stderr)];
        resolve({ ending, stdout: decodeBytes(stdout), stderr: decodeBytes(stderr), leftovers: endRest() });
      } else {
        stop(undefined);
        endRest();
        if (context.signal.aborted) resolve({ ending: { kind: 'cancelled' }, stdout: '', stderr: '' });
        else reject(new Error(LOST));
      }
    });
  });
}
