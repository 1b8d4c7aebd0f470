import { STREAMS, type Stream } from '../../model/channels';
import { findIn } from './matchers';
import type { Matcher } from './types';

interface Flow {
  printed: string;
  /** Its end, which the recording keeps back in case a secret starts there. A wait sees it, and no message does. */
  held: string;
  /** Where the last match ended. */
  read: number;
}

/** What a program has printed so far, and how much of that the waits have read. */
export class Output {
  private readonly flows: Record<Stream, Flow> = {
    stdout: { printed: '', held: '', read: 0 },
    stderr: { printed: '', held: '', read: 0 },
  };
  /** The order in which the streams took turns, with the length that each had then. */
  private readonly turns: { stream: Stream; end: number }[] = [];

  /** The text includes what was held until now. */
  add(stream: Stream, text: string): void {
    this.flows[stream].printed += text;
    this.hold(stream, '');
  }

  hold(stream: Stream, text: string): void {
    const flow = this.flows[stream];
    flow.held = text;
    if (this.turns.at(-1)?.stream === stream) this.turns.pop();
    this.turns.push({ stream, end: flow.printed.length + text.length });
  }

  textOf(stream: Stream): string {
    return this.flows[stream].printed + this.flows[stream].held;
  }

  /** Each stream is read by itself, since their order differs from run to run. */
  take(matcher: Matcher): string[] | undefined {
    const unread = (stream: Stream) => this.textOf(stream).slice(this.flows[stream].read);
    // A function that asks for something to be absent must not pass on the stream that is silent.
    const speaking = STREAMS.filter((stream) => unread(stream) !== '');
    for (const stream of speaking.length > 0 ? speaking : STREAMS) {
      const match = findIn(unread(stream), matcher);
      if (!match) continue;
      this.flows[stream].read += match.end;
      return match.parts;
    }
    return undefined;
  }

  hasPrinted(matcher: Matcher): boolean {
    return STREAMS.some((stream) => findIn(this.textOf(stream), matcher));
  }

  /** Both streams as they came. `forMessage` puts a dot in the place of each character that is held. */
  merged(forMessage = false): string {
    const textOf = ({ printed, held }: Flow) => printed + (forMessage ? '·'.repeat(held.length) : held);
    const texts = { stdout: textOf(this.flows.stdout), stderr: textOf(this.flows.stderr) };
    const done = { stdout: 0, stderr: 0 };
    return this.turns
      .map(({ stream, end }) =>
        texts[stream].slice(done[stream], (done[stream] = Math.max(done[stream], end))),
      )
      .join('');
  }
}
