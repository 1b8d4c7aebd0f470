import { setTimeout as delay } from 'node:timers/promises';
import { lastLines } from '../../base/display';
import { MAX_STREAM_BYTES, mebibytes } from '../../base/limits';
import { warningAt } from '../../base/source';
import { STREAMS, type Stream } from '../../model/channels';
import { placeOfCommand } from '../../model/fixture';
import { signalName } from '../../model/signals';
import { readActivity } from '../../os/activity';
import { signalGroup } from '../../os/launch';
import { HAS_SIGNALS } from '../../os/platform';
import { supervise, type Live } from '../../os/supervise';
import { DEFAULT_STALL_MS } from '../../project/config';
import { EventLog } from '../../record/event-log';
import type { LiveRun } from '../../record/live-run';
import { Passwords } from '../../record/passwords';
import { asksForSecret, promptIn } from '../../record/prompts';
import type { Input, UserLink } from '../../record/user-link';
import { Watchdog } from '../../record/watchdog';
import { Echo } from '../../secrets/echo';
import type { Recorded, Recording } from '../driver';
import { reportLeftovers, unfinished } from '../endings';
import { recordProgram } from '../prepare/record';
import { errored, type RunContext, type StepRun, type Stopped } from '../replay';
import { withoutSecrets } from '../tool';
import { playInput, type Feed } from './input';
import { playStep } from './replay';
import { SignalMoment } from './signal-moment';

const LOOK_MS = 100;
/** More piped input than this is data, and a "token:" in what a filter makes of it asks for nothing. */
const MOST_TYPED_BYTES = 4096;

export function record(recording: Recording, context: RunContext): Promise<Recorded> {
  return recordProgram(recording, context, playStep, runLiveOnPipes);
}

/** Runs a program for a recording: it gets the person's input and the watchdog's, and all that passes is logged. */
export async function runLiveOnPipes(stepRun: StepRun, userLink: UserLink): Promise<LiveRun | Stopped> {
  const { fixture, command, context } = stepRun;
  const run = new Run(stepRun, userLink);
  const finished = await supervise(
    command,
    {
      drive: (live) => run.drive(live),
      onOutput: (stream, chunk) => run.printed(stream, chunk),
      leftovers: { work: stepRun.work },
    },
    { ...context, signal: AbortSignal.any([context.signal, run.givenUp.signal]) },
  );
  await stepRun.traffic?.drain();
  run.end();
  const place = placeOfCommand(fixture);
  if (run.givenUp.signal.aborted && !context.signal.aborted)
    return errored(place, `the program ${String(run.givenUp.signal.reason)}`);
  if (finished.ending.kind !== 'exited')
    return unfinished(withoutSecrets(finished, stepRun.placeholders), place, 'the program');
  for (const each of [...run.passwords.announcements, run.moment.warning(Boolean(fixture.metadata.outputs))])
    if (each) context.warn?.(warningAt(place, each));
  reportLeftovers(finished.leftovers, fixture, context);
  return {
    kind: 'ran',
    exit: finished.ending.exit,
    stderr: finished.stderr,
    eventLog: run.eventLog,
    stdinClosed: run.stdinClosed,
  };
}

class Run {
  readonly eventLog = new EventLog();
  readonly givenUp = new AbortController();
  stdinClosed = false;
  private readonly echoes: Record<Stream, Echo>;
  readonly passwords: Passwords;
  readonly moment = new SignalMoment();
  private inputBytes = 0;
  private hidingTyping = false;

  constructor(
    private readonly stepRun: StepRun,
    private readonly userLink: UserLink,
  ) {
    const echo = (stream: Stream) =>
      new Echo(stepRun.placeholders.redactor, (text) => userLink.notify({ kind: 'printed', stream, text }));
    this.echoes = { stdout: echo('stdout'), stderr: echo('stderr') };
    this.passwords = new Passwords(stepRun.placeholders, stepRun.project.config.plainPrompts);
    stepRun.traffic?.listen((entry) => this.eventLog.addTraffic(entry));
  }

  printed(stream: Stream, chunk: Buffer): void {
    this.eventLog.add(stream, chunk);
    this.moment.printed(stream, chunk, this.eventLog.elapsedMs);
    this.updateHiding();
    this.echoes[stream].write(chunk);
    const held = this.userLink.fromCode && this.echoes[stream].held;
    if (held) this.userLink.notify({ kind: 'held', stream, text: held });
  }

  end(): void {
    this.store(this.passwords.finish());
    for (const stream of STREAMS) this.echoes[stream].end();
  }

  async drive(live: Live): Promise<void> {
    const { userLink, stepRun, eventLog } = this;
    const feed = this.feedFor(live);
    userLink.notify({ kind: 'started' });
    userLink.listen((input) => this.take(input, live, feed));
    const playing = { done: !userLink.again };
    const played = userLink.again && playInput(stepRun, live, feed).finally(() => (playing.done = true));

    const stallMs = stepRun.project.config.stallMs ?? DEFAULT_STALL_MS;
    const watchdog = new Watchdog(userLink, { stallMs, timeoutMs: stepRun.timeoutMs });
    while (await delay(LOOK_MS, true, { signal: live.ended }).catch(() => false)) {
      this.moment.look(live.pid, eventLog.now().quietMs);
      const step = watchdog.look({
        ...eventLog.now(),
        activity: readActivity(live.pid, live.stdinId),
        prompt: promptIn(eventLog.recentOutput(stepRun.placeholders)),
        wantsAnswers: playing.done && !this.stdinClosed,
      });
      if (step?.notice) userLink.notify(step.notice);
      if (step?.kind === 'give-up') {
        this.givenUp.abort(
          step.why + (step.notice ? '' : lastLines(eventLog.lastOutput(stepRun.placeholders), 10)),
        );
        break;
      }
      if (step?.kind === 'answer') feed.write(Buffer.from(step.text));
    }
    await played;
  }

  private feedFor(live: Live): Feed {
    return {
      live: true,
      write: (bytes) => this.write(live, bytes, bytes),
      end: () => {
        if (this.stdinClosed) return;
        this.store(this.passwords.finish());
        this.eventLog.addEnd(this.stepRun.fixture.metadata.paced);
        this.stdinClosed = true;
        live.stdin.end();
      },
      signal: (signal) => {
        if (!HAS_SIGNALS) {
          this.givenUp.abort(
            'cannot be sent a signal or Ctrl-C on Windows, and was ended. Have it end by itself, or record it under WSL.',
          );
          return;
        }
        this.store(this.passwords.finish());
        this.moment.signalled(this.eventLog.elapsedMs);
        this.eventLog.addSignal(signal);
        this.stepRun.traffic?.gaveInput();
        signalGroup(live.pid, signalName(signal) ?? 'SIGINT');
      },
    };
  }

  private take(input: Input, live: Live, feed: Feed): void {
    if (live.ended.aborted) return;
    if (input.kind === 'end') feed.end();
    else if (input.kind === 'signal') feed.signal(input.signal);
    else if (input.kind === 'bytes') {
      const bytes = Buffer.from(input.bytes);
      const taken = () => this.userLink.notify({ kind: 'taken', bytes: bytes.length });
      this.write(live, bytes, this.hidingTyping ? this.passwords.take(bytes) : bytes, taken);
    }
    if (input.kind === 'end' || input.kind === 'signal') this.userLink.notify({ kind: 'taken', bytes: 0 });
  }

  private write(live: Live, bytes: Buffer, stored: Buffer, onWritten?: () => void): void {
    if (this.stdinClosed || !live.stdin.writable) return;
    if ((this.inputBytes += bytes.length) > MAX_STREAM_BYTES) {
      this.givenUp.abort(
        `was given more than the limit of ${mebibytes(MAX_STREAM_BYTES)} of input. Give it less.`,
      );
      return;
    }
    this.store(stored);
    this.stepRun.traffic?.gaveInput();
    this.updateHiding();
    live.stdin.write(bytes, (error) => error ?? onWritten?.());
  }

  private store(input: Buffer): void {
    if (input.length === 0) return;
    this.stepRun.placeholders.redactor.noteInput(input);
    this.eventLog.add('stdin', input);
  }

  private updateHiding(): void {
    const mayBeTyped = this.userLink.attended || this.inputBytes < MOST_TYPED_BYTES;
    const prompt = mayBeTyped && promptIn(this.eventLog.recentOutput(this.stepRun.placeholders));
    const hidden =
      this.passwords.unfinished ||
      (prompt && asksForSecret(prompt) && this.passwords.mayBeAskedBy(prompt.line));
    if (hidden !== this.hidingTyping) this.userLink.notify({ kind: 'hide-typing', hidden });
    this.hidingTyping = hidden;
  }
}
