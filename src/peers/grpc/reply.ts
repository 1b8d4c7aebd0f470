import type { ServerHttp2Stream } from 'node:http2';
import { headerOf, type Headers, type Message } from '../../model/message';
import type { Caller } from '../line';
import { frameOf } from './frames';
import { CONTENT_TYPE, sendable } from './metadata';
import { failureOf, trailersFor, type Ending } from './status';

/** Longer than any reason needs, and well within what clients take as a header. */
const LONGEST_REASON = 1000;

/** Writes the answers of one call. */
export class Reply implements Caller<'grpc'> {
  /** The program has been given the call's status. */
  ended = false;
  private encoding: string | undefined;
  private hasAllRequests = false;
  private held: Ending | undefined;

  constructor(
    private readonly stream: ServerHttp2Stream,
    private readonly bytesOf: (message: Message<'grpc'>) => Buffer,
    /** A harness records no end after the only answer to a stream of requests. */
    private readonly endsAfterOne: boolean,
  ) {}

  deliver(message: Message<'grpc'>): void {
    const { event, headers } = message;
    if (this.ended || this.stream.closed || this.stream.destroyed) return;
    if (headers || event !== 'error') this.begin(headers);
    if (event === 'recv' || event === 'response')
      this.stream.write(frameOf(this.bytesOf(message), this.encoding));
    if (event === 'error') this.end(message);
    else if (event === 'response') this.endAfterRequests({ trailers: message.trailers });
    else if (event === 'recv' && this.endsAfterOne) queueMicrotask(() => this.endAfterRequests({}));
  }

  refuse(reason: string): void {
    this.end(failureOf('FailedPrecondition', `retake: ${reason.slice(0, LONGEST_REASON)}`));
  }

  /** The program has sent its last message. */
  heardAll(): void {
    this.hasAllRequests = true;
    if (this.held) this.end(this.held);
  }

  /** Any sooner, and one message more than was recorded could pass unseen. */
  private endAfterRequests(ending: Ending): void {
    this.held = ending;
    if (this.hasAllRequests) this.end(ending);
  }

  private begin(headers: Headers | undefined): void {
    if (this.stream.headersSent) return;
    this.encoding = headerOf(headers, 'grpc-encoding');
    this.respond(headers, { waitForTrailers: true });
  }

  private end(ending: Ending): void {
    const { stream } = this;
    if (this.ended || stream.closed || stream.destroyed) return;
    this.ended = true;
    const trailers = trailersFor(ending);
    if (!stream.headersSent) this.respond(trailers, { endStream: true });
    else {
      stream.once('wantTrailers', () => {
        try {
          stream.sendTrailers(sendable(trailers));
        } catch (error) {
          stream.destroy(error as Error);
        }
      });
      stream.end();
    }
  }

  private respond(headers: Headers | undefined, how: { waitForTrailers: true } | { endStream: true }): void {
    // The date is the recorded one, or none.
    const options = { ...how, sendDate: false };
    this.stream.respond({ ':status': 200, 'content-type': CONTENT_TYPE, ...sendable(headers) }, options);
  }
}
