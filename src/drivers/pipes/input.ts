import { setTimeout as delay } from 'node:timers/promises';
import { decodeBytes, encodeBytes } from '../../base/bytes';
import { inputOf, piecesOf, STREAMS, type Stream } from '../../model/channels';
import { startMsOf, type FixtureEvent } from '../../model/fixture';
import { signalName } from '../../model/signals';
import { readActivity } from '../../os/activity';
import { signalGroup } from '../../os/launch';
import { HAS_PROC_FOLDER } from '../../os/platform';
import { sleepTokenOf } from '../../os/process-table';
import type { Live } from '../../os/supervise';
import { placeholdersIn } from '../../project/placeholders';
import type { StepRun } from '../replay';
import { outputProgress, type Progress } from './output-progress';

/** Where recorded input goes. */
export interface Feed {
  /** The program talks to live systems, for a new recording. */
  live: boolean;
  write(bytes: Buffer): void;
  end(): void;
  signal(signal: string): void;
}

const POLL_MS = 10;
/** How long a program must sleep without printing to count as idle. Where only silence shows, it takes longer. */
const IDLE_MS = HAS_PROC_FOLDER ? 150 : 500;
/** There, one that has printed nothing may still be starting. */
const SILENT_IDLE_MS = HAS_PROC_FOLDER ? IDLE_MS : 2000;
/** A program may print that it is ready just before it installs its handler. */
const SETTLE_MS = 250;
/** Added to the recorded time, which may be from a faster machine or made up. */
const SLACK_MS = 2000;

export function replayFeed({ stdin, pid }: Live): Feed {
  return {
    live: false,
    write: (bytes) => stdin.write(bytes),
    end: () => stdin.end(),
    signal: (signal) => signalGroup(pid, signalName(signal) ?? 'SIGINT'),
  };
}

/** The input of a step that is not paced, and has no signal or traffic. Undefined for any other. */
export function wholeInput({
  fixture,
  step: { events },
  placeholders,
  traffic,
}: StepRun): Buffer | undefined {
  if (fixture.metadata.paced || traffic || events.some(({ kind }) => kind === 'signal')) return undefined;
  return Buffer.concat(
    events.flatMap((event) =>
      event.kind === 'stdin' ? [encodeBytes(placeholders.expand(inputOf(event)))] : [],
    ),
  );
}

/** Gives the program the recorded stdin and signals, in their order. Returns how many signals it did not live to get. */
export async function playInput(run: StepRun, live: Live, feed: Feed): Promise<number> {
  const { placeholders, timeoutMs, step } = run;
  const { stdinClosed: closed, events } = step;
  const { paced } = run.fixture.metadata;
  const signals = events.filter(({ kind }) => kind === 'signal').length;
  // Where a signal came while stdin was open, its end must not get there first.
  const closesAfterInput = feed.live ? closed === true : closed !== false || signals === 0;
  const lastInput = events.findLast(({ kind }) => kind === 'stdin');
  if (!lastInput && closesAfterInput) feed.end();

  let [previousMs, unsent] = [startMsOf(step), signals];
  for (const event of events) {
    if (!feed.live && (event.kind === 'signal' || (paced && event.kind === 'stdin')))
      await hasStarted(event, run, live);
    if (event.kind === 'stdin') {
      // What was typed at a password prompt is not stored, so from there on a live run needs its person.
      if (feed.live && placeholdersIn(event.data).some((name) => !placeholders.has(name))) break;
      if (paced) await turnOf(event, run, live, event.timeMs - previousMs);
      else if (feed.live) await askedFor(live, progressTowards(event, run, live));
      // Otherwise the input may be read before the signal is handled.
      else if (unsent < signals)
        await readyFor(run, live, progressTowards(event, run, live), Math.min(SLACK_MS, timeoutMs / 4));
      feed.write(encodeBytes(placeholders.expand(inputOf(event))));
      if (paced) previousMs = event.timeMs;
      // Otherwise a response that waited for this input would race with it.
      if (paced && run.traffic) await readyFor(run, live, () => 'appeared', SLACK_MS);
      run.traffic?.gaveInput(event.index);
      if (event === lastInput && closesAfterInput) feed.end();
    } else if (event.kind === 'signal') {
      const boundMs = Math.min(Math.max(event.timeMs - previousMs, 0) + SLACK_MS, timeoutMs / (signals + 1));
      const progress = progressTowards(event, run, live);
      // A live program that is idle may be waiting for a server, so it gets the recorded time.
      await readyFor(
        run,
        live,
        feed.live ? () => (progress() === 'appeared' ? 'appeared' : 'pending') : progress,
        boundMs,
      );
      if (live.ended.aborted) break;
      unsent--;
      feed.signal(event.data.signal);
      run.traffic?.gaveInput(event.index);
      previousMs = event.timeMs;
    }
  }
  if (!feed.live && !closesAfterInput) {
    await readyFor(run, live, () => 'unknown', SLACK_MS);
    feed.end();
  }
  return unsent;
}

/** Where the system does not tell a slow start from a program that waits, only its first output does. The timeout bounds this. */
async function hasStarted(event: FixtureEvent, { step }: StepRun, live: Live): Promise<void> {
  const isOutput = ({ kind }: FixtureEvent) => STREAMS.some((stream) => stream === kind);
  if (HAS_PROC_FOLDER || (step.events.find(isOutput)?.index ?? Infinity) > event.index) return;
  while (!live.ended.aborted && isSilent(live)) await delay(POLL_MS);
}

function isSilent(live: Live): boolean {
  return STREAMS.every((stream) => live.printed(stream).length === 0);
}

function progressTowards(
  event: FixtureEvent,
  { fixture, placeholders, rules, traffic }: StepRun,
  live: Live,
): () => Progress {
  const streams = STREAMS.map((stream) => {
    const before = piecesOf(fixture, stream).filter(
      (piece) => piece.event && piece.event.index < event.index,
    );
    return { stream, awaited: before.map((piece) => piece.text).join('') };
  });
  const seenOn = (stream: Stream) => placeholders.restoreOutput(decodeBytes(live.printed(stream)));
  return () =>
    traffic?.isConsumedBefore(event.index) === false
      ? 'pending'
      : outputProgress(
          streams.map(({ stream, awaited }) => ({ awaited, seen: seenOn(stream) })),
          rules,
        );
}

/** Where the output has changed and says nothing, the program gets its recorded time and must then be idle. */
function turnOf(event: FixtureEvent, run: StepRun, live: Live, recordedMs: number): Promise<void> {
  const progress = progressTowards(event, run, live);
  const dueMs = performance.now() + recordedMs;
  const patient = () => {
    const state = progress();
    return state === 'unknown' && performance.now() < dueMs ? 'pending' : state;
  };
  return readyFor(run, live, patient, run.timeoutMs / 2);
}

/** So that in the new recording an answer again follows its question. */
async function askedFor(live: Live, progress: () => Progress): Promise<void> {
  const deadline = performance.now() + SLACK_MS;
  while (!live.ended.aborted && performance.now() < deadline && progress() !== 'appeared') {
    const waits = readActivity(live.pid, live.stdinId).kind === 'input';
    // Its question may still be on the way through the pipe.
    await delay(POLL_MS);
    if (waits && progress() !== 'pending') return;
  }
}

async function readyFor(
  { context }: StepRun,
  live: Live,
  progress: () => Progress,
  boundMs: number,
): Promise<void> {
  let deadline = performance.now() + boundMs;
  const lengthsOf = () => STREAMS.map((stream) => live.printed(stream).length).join();
  let [last, since, printed] = ['', performance.now(), lengthsOf()];
  while (!live.ended.aborted && performance.now() < deadline) {
    await delay(POLL_MS);
    const heldMs = context.debug ? await context.debug.whileHeld() : 0;
    [deadline, since] = [deadline + heldMs, since + heldMs];
    const now = performance.now();
    const [state, asleep] = [progress(), sleepTokenOf(live.pid)];
    const lengths = lengthsOf();
    const seen = `${asleep ?? now} ${lengths}`;
    if (seen !== last) [last, since] = [seen, now];
    // On a slow machine the recorded output may still be coming when the recorded time is up.
    if (state === 'pending' && lengths !== printed) deadline = Math.max(deadline, now + boundMs);
    printed = lengths;
    if (state === 'appeared') deadline = Math.min(deadline, now + SETTLE_MS);
    const idleMs = isSilent(live) ? SILENT_IDLE_MS : IDLE_MS;
    if (state === 'appeared' ? now > since : state === 'unknown' && now - since >= idleMs) return;
  }
}
