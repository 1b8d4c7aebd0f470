import { once } from 'node:events';
import {
  createSecureServer,
  createServer,
  type Http2Session,
  type IncomingHttpHeaders,
  type OutgoingHttpHeaders,
  type ServerHttp2Stream,
} from 'node:http2';
import type { AddressInfo } from 'node:net';
import { frameOf, FrameReader } from '../../../src/peers/grpc/frames';
import { contentsOf, encodeField } from '../../../src/peers/grpc/wire';

export interface LabServer {
  address: string;
  /** The headers of each call. */
  seen: IncomingHttpHeaders[];
  stop(): Promise<void>;
}

interface Options {
  certificate?: { key: string; cert: string };
  /** A FileDescriptorSet, to be served by reflection. */
  descriptors?: Buffer;
}

export const FAILURE = 'nicht gefunden: 100% größer';
export const DETAIL = {
  type_url: 'type.googleapis.com/lab.Extra',
  value: encodeField(1, 'why').toString('base64'),
};

/** Serves lab.proto on a free port of loopback. */
export async function startLab({ certificate, descriptors }: Options = {}): Promise<LabServer> {
  const server = certificate ? createSecureServer(certificate) : createServer();
  const sessions: Http2Session[] = [];
  const seen: IncomingHttpHeaders[] = [];
  server.on('session', (session: Http2Session) => sessions.push(session));
  server.on('stream', (stream: ServerHttp2Stream, headers: IncomingHttpHeaders) => {
    seen.push(headers);
    serve(
      stream.on('error', () => undefined),
      headers,
      descriptors,
    );
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return {
    address: `127.0.0.1:${(server.address() as AddressInfo).port}`,
    seen,
    async stop() {
      for (const session of sessions) session.destroy();
      await new Promise((resolve) => server.close(resolve));
    },
  };
}

function serve(
  stream: ServerHttp2Stream,
  headers: IncomingHttpHeaders,
  descriptors: Buffer | undefined,
): void {
  const encoding = headers['grpc-encoding'] as string | undefined;
  const head = { 'content-type': 'application/grpc', 'grpc-encoding': encoding };
  const respond = (more: OutgoingHttpHeaders, how: object) => {
    const options = { sendDate: false, waitForTrailers: false, ...how };
    stream.respond({ ...head, ...more }, options);
  };
  const say = (bytes: Buffer) => {
    if (stream.destroyed) return;
    if (!stream.headersSent) respond({ 'x-room': headers['x-room'] }, { waitForTrailers: true });
    stream.write(frameOf(bytes, encoding));
  };
  const end = (trailers: OutgoingHttpHeaders = { 'grpc-status': 0, 'x-cost': headers['x-room'] && '3' }) => {
    if (stream.destroyed) return;
    if (stream.headersSent) stream.once('wantTrailers', () => stream.sendTrailers(trailers)).end();
    else respond(trailers, { endStream: true });
  };
  const [frames, heard] = [new FrameReader(encoding), [] as Buffer[]];
  const behave = (onMessage: (bytes: Buffer) => void, onEnd: () => void) =>
    stream.once('end', onEnd).on('data', (chunk: Buffer) => frames.read(chunk).forEach(onMessage));
  const ignore = () => undefined;

  switch (headers[':path']) {
    case '/lab.Lab/Greet':
      say(encodeField(1, 'hello'));
      behave(say, end);
      break;
    case '/lab.Lab/Echo':
    case '/lab.Lab/Mirror':
    case '/lab.Lab/Chat':
      behave(say, end);
      break;
    case '/lab.Lab/Repeat':
      behave((bytes) => [bytes, bytes].forEach(say), end);
      break;
    case '/lab.Lab/Watch':
      behave(say, ignore);
      break;
    case '/lab.Lab/Hang':
      behave(ignore, ignore);
      break;
    case '/lab.Lab/Last':
      behave(
        (bytes) => heard.push(bytes),
        () => {
          say(heard.at(-1) ?? Buffer.alloc(0));
          end();
        },
      );
      break;
    case '/lab.Lab/Late':
      behave(ignore, () => end({ 'grpc-status': 4 }));
      break;
    case '/lab.Lab/Fail':
      behave(ignore, () => end(failure()));
      break;
    default:
      if (descriptors && headers[':path']?.includes('v1alpha'))
        behave((bytes) => say(reflect(bytes, descriptors)), end);
      else end({ 'grpc-status': 12, 'grpc-message': 'unknown method' });
  }
}

function failure(): OutgoingHttpHeaders {
  const any = Buffer.concat([
    encodeField(1, DETAIL.type_url),
    encodeField(2, Buffer.from(DETAIL.value, 'base64')),
  ]);
  const status = Buffer.concat([encodeField(1, 5), encodeField(2, FAILURE), encodeField(3, any)]);
  return {
    'grpc-status': 5,
    'grpc-message': encodeURIComponent(FAILURE),
    'grpc-status-details-bin': status.toString('base64'),
  };
}

/** Gives one file at a time, so that a client has to ask for each import. */
function reflect(request: Buffer, descriptors: Buffer): Buffer {
  if (contentsOf(request, 7).length > 0) return encodeField(6, encodeField(1, encodeField(1, 'lab.Lab')));
  const wanted =
    contentsOf(request, 3)[0]?.toString() ?? (contentsOf(request, 4).length > 0 ? 'lab.proto' : '');
  const file = contentsOf(descriptors, 1).find((each) => contentsOf(each, 1)[0]?.toString() === wanted);
  return file ? encodeField(4, encodeField(1, file)) : encodeField(7, encodeField(1, 5));
}
