import { encodeBytes } from '../../base/bytes';
import type { Stream } from '../../model/channels';
import { readActivity, type Activity } from '../../os/activity';
import type { ProcessContext } from '../../os/context';
import { signalGroup, type Command } from '../../os/launch';
import { supervise, type Finished, type Live } from '../../os/supervise';
import { Marks } from './marks';

/** How a step came to an end. */
export type StepEnd =
  | { kind: 'done'; code: number }
  /** The shell is gone. Unless it `started`, it never took the step for a whole command. */
  | { kind: 'ended'; finished: Finished; started: boolean }
  /** The shell has run it, or a part of it, and the mark of its end did not come. */
  | { kind: 'lost' }
  | { kind: 'timeout'; activity: Activity };

/** A step that takes this long is looked at, and then again after as long. */
const LOOK_MS = 500;
/** A shell that has not started a command after this long waits for the rest of it, also where that cannot be seen. */
const LONGEST_START_MS = 10_000;

interface Current {
  index: number;
  started: boolean;
  code?: number;
  isLost: boolean;
  onOutput(chunk: Buffer): void;
  onEnd(): void;
}

/** One shell, which is given a command whenever it has ended the one before. */
export class Shell {
  private readonly marks = new Marks();
  private readonly live: Promise<Live | undefined>;
  private readonly finished: Promise<Finished>;
  private current: Current | undefined;
  /** What a job in the background printed between two steps. */
  private readonly stray: Buffer[] = [];
  private count = 0;
  /** The names of what it left running, once it has ended. */
  leftovers: string[] | undefined;

  constructor(command: Command, work: string, context: ProcessContext) {
    let onLive: (live: Live | undefined) => void;
    this.live = new Promise((resolve) => (onLive = resolve));
    const drive = (live: Live) => {
      onLive(live);
      return Promise.resolve();
    };
    const onOutput = (stream: Stream, chunk: Buffer) => {
      if (stream === 'stdout') this.take(chunk);
    };
    this.finished = supervise(command, { drive, onOutput, leftovers: { work } }, context).finally(() =>
      onLive(undefined),
    );
    // Its error is thrown to whoever waits for a step.
    void this.finished
      .then(
        ({ leftovers }) => (this.leftovers = leftovers),
        () => undefined,
      )
      .then(() => this.current?.onEnd());
  }

  /** After the last step the shell exits, and what it prints until then is that step's. */
  async run(
    script: string,
    { isLast, timeoutMs }: { isLast: boolean; timeoutMs: number },
    onOutput: (chunk: Buffer) => void,
  ): Promise<StepEnd> {
    const live = await this.live;
    if (!live || live.ended.aborted)
      return { kind: 'ended', finished: await this.finished, started: live !== undefined };
    const current: Current = {
      index: this.count++,
      started: false,
      isLost: false,
      onOutput,
      onEnd: () => undefined,
    };
    const ended = new Promise<void>((resolve) => (current.onEnd = resolve));
    this.current = current;
    for (const chunk of this.stray.splice(0)) onOutput(chunk);
    const text = encodeBytes(this.marks.wrap(current.index, script));
    if (isLast) live.stdin.end(text);
    else live.stdin.write(text);

    let activity: Activity | undefined;
    const timer = setTimeout(() => {
      activity = readActivity(live.pid, live.stdinId);
      signalGroup(live.pid, 'SIGKILL');
    }, timeoutMs);
    const watch = isLast ? undefined : this.watch(live, current);
    try {
      await ended;
      if (current.code !== undefined && !isLast) return { kind: 'done', code: current.code };
      const finished = await this.finished;
      onOutput(this.marks.rest());
      if (activity) return { kind: 'timeout', activity };
      if (current.code !== undefined && finished.ending.kind === 'exited')
        return { kind: 'done', code: current.code };
      return current.isLost && current.started
        ? { kind: 'lost' }
        : { kind: 'ended', finished, started: current.started };
    } finally {
      clearTimeout(timer);
      clearInterval(watch);
      this.current = isLast ? current : undefined;
    }
  }

  /** Ends the shell, if a step has not. Its traps run. */
  async close(): Promise<void> {
    const live = await this.live;
    const running = live?.ended.aborted ? undefined : live;
    running?.stdin.end();
    const timer = running && setTimeout(() => signalGroup(running.pid, 'SIGKILL'), LONGEST_START_MS);
    await this.finished.finally(() => clearTimeout(timer));
  }

  unwrap(text: string): string {
    return this.marks.unwrap(text);
  }

  /** A shell that reads its input before the step has ended would wait for ever. The end of its input makes it say why. */
  private watch(live: Live, current: Current): NodeJS.Timeout {
    let [looks, waits] = [0, 0];
    return setInterval(() => {
      // A long step is looked at less and less.
      if (++looks > 4 && waits === 0 && current.started && !Number.isInteger(Math.log2(looks))) return;
      waits =
        live.stdin.writableLength === 0 && readActivity(live.pid, live.stdinId).kind === 'input'
          ? waits + 1
          : 0;
      if (waits < 3 && (current.started || looks * LOOK_MS < LONGEST_START_MS)) return;
      current.isLost = true;
      live.stdin.end();
    }, LOOK_MS);
  }

  private take(chunk: Buffer): void {
    for (const part of this.marks.read(chunk)) {
      const { current } = this;
      if (Buffer.isBuffer(part)) {
        if (current) current.onOutput(part);
        else this.stray.push(part);
      } else if (part.step !== current?.index) continue;
      else if (part.kind === 'start') current.started = true;
      else {
        current.code = part.code;
        current.onEnd();
      }
    }
  }
}
