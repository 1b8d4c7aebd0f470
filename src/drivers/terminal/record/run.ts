import { encodeBytes } from '../../../base/bytes';
import { warningAt } from '../../../base/source';
import { describeInputMismatch } from '../../../compare/shape';
import { inputOf } from '../../../model/channels';
import type { NewEvent } from '../../../model/draft';
import { placeOfCommand } from '../../../model/fixture';
import { keySequence } from '../../../model/keys';
import type { Size } from '../../../model/terminal';
import { describeTimeout } from '../../../os/activity';
import { lacksStty } from '../../../os/line-mode';
import { DEFAULT_STALL_MS } from '../../../project/config';
import { placeholdersIn } from '../../../project/placeholders';
import type { LiveRun } from '../../../record/live-run';
import { Passwords } from '../../../record/passwords';
import { promptIn } from '../../../record/prompts';
import type { Input, Notice, UserLink } from '../../../record/user-link';
import { Watchdog, type WatchdogAction } from '../../../record/watchdog';
import type { Recorded, Recording } from '../../driver';
import { recordProgram } from '../../prepare/record';
import { errored, type RunContext, type StepRun, type Stopped } from '../../replay';
import { hasArrived, isReading, mayAwaitSequence } from '../pace';
import { Playback } from '../play';
import { playStep } from '../replay';
import { onTerminal } from '../start';
import { EMPTIES_LINE, type Look, type Tty } from '../tty';
import { hasDrawn, KeyQueue } from './key-queue';
import { KeyRecorder } from './key-recorder';
import { Mirror } from './mirror';
import { TerminalLog } from './terminal-log';
import { Viewer } from './viewer';

const [END_OF_INPUT, ESCAPE] = ['\x04', '\x1b'];
/** A window that is being dragged has many sizes, and only the last is recorded. */
const RESIZE_MS = 100;
/** Between looks while nobody types. A key cuts it short. */
const IDLE_PAUSE_MS = 100;

const NO_STTY =
  '"stty" is missing or fails, and without it a password cannot be told from other input on a terminal. Put one on the PATH: it is part of coreutils and of busybox.';

export function record(recording: Recording, context: RunContext): Promise<Recorded> {
  return recordProgram(recording, context, playStep, runLiveOnTerminal);
}

/** Runs a program on a terminal for a recording: it gets the person's keys and the watchdog's, and all is logged. */
async function runLiveOnTerminal(stepRun: StepRun, userLink: UserLink): Promise<LiveRun | Stopped> {
  const { fixture, context } = stepRun;
  if (lacksStty()) return errored(placeOfCommand(fixture), NO_STTY);
  const mirror = new Mirror(stepRun.placeholders, (text) =>
    userLink.notify({ kind: 'printed', stream: 'stdout', text }),
  );
  const passwords = new Passwords(stepRun.placeholders, stepRun.project.config.plainPrompts);
  let viewer: Viewer | undefined;
  const run = await onTerminal(stepRun, {
    onOutput: (chunk) => (viewer ?? mirror).write(chunk),
    async drive(tty) {
      if (userLink.fromCode) viewer = new Viewer(tty.emulator, stepRun.placeholders.redactor, userLink);
      try {
        return await new Run(stepRun, tty, userLink, mirror, passwords, viewer).drive();
      } finally {
        viewer?.end();
        mirror.flush();
        if (userLink.attended && !viewer) mirror.restoreModes(tty.emulator.alternate);
      }
    },
  });
  await stepRun.traffic?.drain();
  for (const each of passwords.announcements) context.warn?.(warningAt(placeOfCommand(fixture), each));
  return run;
}

class Run {
  private readonly eventLog: TerminalLog;
  private readonly keyRecorder: KeyRecorder;
  private readonly queue: KeyQueue;
  private readonly stallMs: number;
  private resize: { size: Size; atMs: number } | undefined;
  private readonly signals: string[] = [];
  private inputEnded = false;
  private inLine = false;
  /** The watchdog has typed an answer, and Enter follows if the program wants one. */
  private owesEnter = false;

  constructor(
    private readonly stepRun: StepRun,
    private readonly tty: Tty,
    private readonly userLink: UserLink,
    private readonly mirror: Mirror,
    passwords: Passwords,
    private readonly viewer: Viewer | undefined,
  ) {
    this.eventLog = new TerminalLog(tty, stepRun.rules);
    this.keyRecorder = new KeyRecorder(tty, this.eventLog, stepRun.placeholders, passwords);
    this.queue = new KeyQueue(userLink.attended);
    this.stallMs = stepRun.project.config.stallMs ?? DEFAULT_STALL_MS;
    stepRun.traffic?.listen((entry) => this.eventLog.addTraffic(entry));
  }

  /** A string says why it was given up. */
  async drive(): Promise<LiveRun | string> {
    const { tty, eventLog, userLink } = this;
    userLink.notify({ kind: 'started' });
    userLink.listen((input) => this.take(input));
    const why = (userLink.again ? await this.playRecorded() : undefined) ?? (await this.attend());
    this.keyRecorder.close();
    if (why !== undefined) return why;
    if (tty.leftInput) eventLog.excuseLastInput();
    eventLog.addEnd();
    if (eventLog.breaksPassword(this.stepRun.placeholders))
      return 'shows a password broken across lines. Record on a wider terminal, or keep it off the screen.';
    return { kind: 'ran', exit: tty.exit ?? {}, stderr: '', eventLog, stdinClosed: false };
  }

  private async playRecorded(): Promise<string | undefined> {
    const { eventLog, stepRun } = this;
    const watchdog = new Watchdog(this.userLink, { stallMs: this.stallMs, timeoutMs: Infinity });
    const given: { last?: NewEvent } = {};
    const halt = await new Playback(stepRun, this.tty, {
      live: true,
      onLook: (look) => this.tell(this.consult(watchdog, look, 0, false)?.notice),
      onScreen: (screen) => eventLog.addScreen(screen),
      onEvent: (event) => {
        if (event.kind === 'stdin') stepRun.placeholders.redactor.noteInput(encodeBytes(inputOf(event)));
        given.last = eventLog.addEvent(event.kind, event.data);
      },
      // What was typed at a password prompt is not stored, so from there on a live run needs its person.
      stopsAt: ({ data }) => placeholdersIn(data).some((name) => !stepRun.placeholders.has(name)),
    }).play();
    if (halt?.kind === 'timeout')
      return `${describeTimeout(stepRun.timeoutMs, halt.activity)}. Fix the hang, or raise "timeoutMs" in retake.jsonc.`;
    if (halt?.kind === 'unseen' && !this.tty.exit)
      return `${describeInputMismatch({ kind: halt.kind, ended: false }, halt.event)}. Correct or remove that "wait" event.`;
    if (halt?.kind === 'unasked' && halt.typed && given.last) given.last.data = halt.typed;
    eventLog.dropLastScreen();
    return undefined;
  }

  private async attend(): Promise<string | undefined> {
    const { tty, userLink, queue } = this;
    const watchdog = new Watchdog(userLink, { stallMs: this.stallMs, timeoutMs: this.stepRun.timeoutMs });
    const startMs = tty.elapsedMs;
    const isIdle = () => queue.isEmpty && !this.resize && this.signals.length === 0;
    const nextLook = () => tty.look(isIdle() ? IDLE_PAUSE_MS : undefined);
    for (let look = await nextLook(); look; look = await nextLook()) {
      if (userLink.attended && isReading(look)) this.mirror.flush();
      if (this.giveNext(look)) continue;
      const step = this.consult(watchdog, look, startMs, queue.isEmpty);
      this.tell(step?.notice);
      if (step?.kind === 'give-up') return step.why;
      if (step?.kind === 'answer') this.answer(step.text.trimEnd());
      else if (step?.notice.kind === 'PROMPT' && this.inputEnded)
        return 'still waits for input, and all that was piped in is used up. Pipe in the rest, or record it on a terminal.';
    }
    return undefined;
  }

  /** Whether there was something to give the program at this look. */
  private giveNext(look: Look): boolean {
    const { tty, keyRecorder, resize } = this;
    const { fromCode } = this.userLink;
    if (fromCode && this.isTooSoon(look)) return false;
    const signal = this.signals.shift();
    if (signal !== undefined) {
      this.interpose('signal', { signal });
      tty.signal(signal);
      this.acknowledge();
    } else if (resize && (fromCode || tty.elapsedMs - resize.atMs >= RESIZE_MS || !this.queue.isEmpty)) {
      this.resize = undefined;
      this.interpose('resize', resize.size);
      tty.resize(resize.size);
      this.viewer?.tell();
      this.acknowledge();
    } else if (this.owesEnter) {
      if (!isReading(look) || !hasArrived(look)) return false;
      this.owesEnter = false;
      // A program that took the one key has gone on, and Enter would answer its next question.
      if (keyRecorder.awaitsEnter) keyRecorder.press('\r', false);
    } else {
      const next = this.queue.take(look, tty.elapsedMs, (key) => keyRecorder.continuesStep(key, false));
      if (!next) return false;
      const named = next.name && keySequence(next.name, tty.emulator.applicationCursor);
      keyRecorder.press(named ?? next.key, next.ahead);
    }
    this.stepRun.traffic?.gaveInput();
    return true;
  }

  /** A script leaves none of the pauses that a person does: after Escape, and for the screen to follow the last input. */
  private isTooSoon(look: Look): boolean {
    const sinceMs = this.tty.elapsedMs - this.tty.lastInputMs;
    if (this.keyRecorder.lastKey === ESCAPE && mayAwaitSequence(look, sinceMs)) return true;
    return this.queue.isEmpty && !(hasArrived(look) && hasDrawn(look, sinceMs));
  }

  private acknowledge(bytes = 0): void {
    this.userLink.notify({ kind: 'taken', bytes });
  }

  private answer(text: string): void {
    this.keyRecorder.close();
    for (const key of text || '\r') this.keyRecorder.press(key, false);
    this.owesEnter = text !== '';
    this.stepRun.traffic?.gaveInput();
  }

  private interpose(kind: 'signal' | 'resize', data: object): void {
    this.keyRecorder.close();
    this.eventLog.addScreen(this.tty.emulator.screen());
    this.eventLog.addEvent(kind, data);
  }

  private take(input: Input): void {
    const atMs = this.tty.elapsedMs;
    if (input.kind === 'signal') this.signals.push(input.signal);
    else if (input.kind === 'resize') this.resize = { size: input.size, atMs };
    else if (input.kind === 'bytes') {
      this.inLine = !EMPTIES_LINE.includes(input.bytes.at(-1) ?? 0x0a);
      this.queue.add(input.bytes, atMs, () => this.acknowledge(input.bytes.length), input.key);
    } else if (!this.inputEnded) {
      this.inputEnded = true;
      this.queue.add(Buffer.from(END_OF_INPUT), atMs, () => this.acknowledge());
      // Within a line, the first only hands that line over.
      if (this.inLine) this.queue.add(Buffer.from(END_OF_INPUT), atMs);
    }
    this.tty.hurry();
  }

  private consult(
    watchdog: Watchdog,
    look: Look,
    startMs: number,
    wantsAnswers: boolean,
  ): WatchdogAction | undefined {
    const { tty, stepRun } = this;
    // A question that the last input left standing has been answered.
    const shown = look.reacted ? stepRun.placeholders.redactor.hide(tty.emulator.beforeCursor()) : '';
    const elapsedMs = look.atMs - startMs;
    return watchdog.look({
      elapsedMs,
      quietMs: look.quietMs,
      activity: look.activity,
      prompt: promptIn(shown),
      wantsAnswers,
    });
  }

  /** A person who drives the program sees its prompts, and a line of Retake's would spoil a full screen. */
  private tell(notice: Notice | undefined): void {
    const { attended, answers, fromCode } = this.userLink;
    const isNeedless =
      attended && !answers && !fromCode && (notice?.kind === 'PROMPT' || this.tty.emulator.alternate);
    if (notice && !isNeedless) this.userLink.notify(notice);
  }
}
