import { connect, constants, type ClientHttp2Session, type ClientHttp2Stream } from 'node:http2';
import { messageOf } from '../../base/display';
import { headerOf, type Headers, type Message } from '../../model/message';
import { connectionFault } from '../certificate';
import type { Line, PeerContext } from '../line';
import { frameOf, FrameReader, isKnownEncoding } from './frames';
import { CONTENT_TYPE, metadataFrom, sendable } from './metadata';
import { endingFrom, failureOf, type CodeName, type Ending } from './status';

/* What a gRPC client makes of an HTTP status and of a reset. */
const BY_HTTP_STATUS: Record<number, CodeName> = {
  400: 'Internal',
  401: 'Unauthenticated',
  403: 'PermissionDenied',
  404: 'Unimplemented',
  429: 'Unavailable',
  502: 'Unavailable',
  503: 'Unavailable',
  504: 'Unavailable',
};
const BY_RESET: Record<number, CodeName> = {
  [constants.NGHTTP2_REFUSED_STREAM]: 'Unavailable',
  [constants.NGHTTP2_CANCEL]: 'Canceled',
  [constants.NGHTTP2_ENHANCE_YOUR_CALM]: 'ResourceExhausted',
  [constants.NGHTTP2_INADEQUATE_SECURITY]: 'PermissionDenied',
};

type Answer = Omit<Message<'grpc'>, 'kind' | 'method'>;

/** The connection to the real server. It passes messages as bytes, and knows no schema. */
export class UpstreamChannel {
  private readonly sessions: ClientHttp2Session[] = [];

  constructor(
    private readonly peerContext: PeerContext,
    private readonly upstream: NonNullable<PeerContext['upstream']>,
  ) {}

  /** `deliver` gets an `accept` with the headers, each `recv`, and at last an `error`, which may be the plain end. */
  call(method: string, headers: Headers, deliver: (message: Message<'grpc'>) => void): Line<'grpc'> {
    const accepted = headerOf(headers, 'grpc-accept-encoding')
      ?.split(/\s*,\s*/)
      .filter(isKnownEncoding);
    const cancel = new AbortController();
    const stream = this.session().request(
      {
        ':method': 'POST',
        ':path': this.upstream.basePath + method,
        'content-type': CONTENT_TYPE,
        ...sendable(headers),
        te: 'trailers',
        'grpc-accept-encoding': accepted?.join() || undefined,
      },
      // Unlike `close`, this resets the stream without first ending it, which a server would take for a whole request.
      { signal: cancel.signal },
    );
    this.relay(stream, (step) => {
      if (!cancel.signal.aborted) deliver({ kind: 'grpc', method, ...step });
      if (step.event === 'error') cancel.abort();
    });
    return {
      send({ event, bytes }) {
        if (!stream.writable) return;
        if (event === 'close') stream.end();
        else if (bytes) stream.write(frameOf(bytes, headerOf(headers, 'grpc-encoding')));
      },
      hangUp: () => cancel.abort(),
    };
  }

  close(): void {
    for (const session of this.sessions) session.destroy();
  }

  private session(): ClientHttp2Session {
    const latest = this.sessions.at(-1);
    if (latest && !latest.closed && !latest.destroyed) return latest;
    const { secure, authority, ca } = this.upstream;
    const session = connect(`http${secure ? 's' : ''}://${authority}`, { ca, maxSessionMemory: 256 });
    this.sessions.push(session.on('error', () => undefined));
    return session;
  }

  private relay(stream: ClientHttp2Stream, deliver: (step: Answer) => void): void {
    const { session } = stream;
    let [frames, ending, fault]: [FrameReader?, Ending?, Error?] = [];
    const finish = () => {
      const broken = () => {
        if (!session?.destroyed)
          return failureOf(
            BY_RESET[stream.rstCode] ?? 'Internal',
            'the upstream ended the call without a status',
          );
        const why = fault
          ? connectionFault(this.peerContext, fault.cause instanceof Error ? fault.cause : fault)
          : 'closed';
        return failureOf('Unavailable', `the connection to the upstream failed: ${why}`);
      };
      const cut = frames?.isMidMessage && ending && !ending.status;
      const how = cut
        ? failureOf('Internal', 'the upstream ended the call within a message')
        : (ending ?? broken());
      deliver({ event: 'error', ...how });
    };
    stream.once('response', (head, _flags, raw: string[] = []) => {
      const [headers, status = 0] = [metadataFrom(raw), head[':status']];
      ending = endingFrom(headers);
      if (status !== 200 || !head['content-type']?.startsWith(CONTENT_TYPE))
        ending ??= failureOf(
          BY_HTTP_STATUS[status] ?? 'Unknown',
          `the upstream answered HTTP ${status}, not gRPC`,
        );
      if (ending) finish();
      else {
        frames = new FrameReader(headerOf(headers, 'grpc-encoding'));
        deliver({ event: 'accept', headers });
      }
    });
    stream.on('data', (chunk: Buffer) => {
      try {
        for (const bytes of frames?.read(chunk) ?? []) deliver({ event: 'recv', bytes });
      } catch (error) {
        this.peerContext.fail(messageOf(error));
      }
    });
    // Node tells of the trailers before the last data.
    stream.once(
      'trailers',
      (_trailers, _flags, raw: string[] = []) => (ending = endingFrom(metadataFrom(raw))),
    );
    stream.once('end', () => {
      if (ending || !stream.closed) finish();
    });
    stream.on('error', (error: Error) => (fault = error)).once('close', finish);
  }
}
