import type { IncomingHttpHeaders, ServerHttp2Stream } from 'node:http2';
import { groupBy } from '../../base/group-by';
import type { Message } from '../../model/message';
import { DEAD_LINE, type Caller, type Line, type Logged, type PeerContext, type StandIn } from '../line';
import { answerer } from './answerer';
import { serveCall } from './call';
import { grpcListener } from './listener';
import { CONTENT_TYPE, metadataFrom } from './metadata';
import { Methods } from './methods';
import { bytesOf, comparable, withPayload } from './payloads';
import type { ProtoPaths } from './proto-files';
import { Reflector } from './reflection';
import { Reply } from './reply';
import { isCancellation } from './roles';
import { mayBeDeadline } from './status';
import { tidyCalls } from './tidy';
import { UpstreamChannel } from './upstream';

/** Both ends give up at a deadline. The program sees its own error, so its reset is to be logged first. */
const DEADLINE_LAG_MS = 250;

export { rewriter } from './rewriter';

/** gRPC over HTTP/2. */
export async function start(peerContext: PeerContext): Promise<StandIn> {
  const recorded = peerContext.replayed();
  const protos = protoPathsOf(peerContext);
  const methods = new Methods(peerContext, protos && (await import('./proto-files')).schemaOfProtos(protos));
  if (recorded) methods.study(recorded);
  const channel = peerContext.upstream && new UpstreamChannel(peerContext, peerContext.upstream);
  const reflector = channel && peerContext.config.reflection !== false ? new Reflector(channel) : undefined;

  /** Another content type has another encoding than protobuf. */
  const isProtobuf = (type: unknown = CONTENT_TYPE) =>
    type === CONTENT_TYPE || type === `${CONTENT_TYPE}+proto`;

  function take(stream: ServerHttp2Stream, head: IncomingHttpHeaders, raw: string[]): void {
    const [path, fixture] = [head[':path'] ?? '', peerContext.replayed()];
    // A recording passes bytes, and reads them once it is over.
    const method = fixture && isProtobuf(head['content-type']) ? methods.find(path) : undefined;
    const endsAfterOne = !!method && !method.serverStreams;
    const call = {
      method: path,
      headers: metadataFrom(raw),
      opensAtOnce: !fixture || methods.opensAtOnce(path),
      firstEvent: method?.clientStreams === false && !method.serverStreams ? 'request' : 'send',
      readable: (message: Message<'grpc'>) => withPayload(message, method),
    } as const;
    serveCall(
      peerContext,
      stream,
      call,
      new Reply(stream, (message) => bytesOf(message, method), endsAfterOne),
    );
  }

  function forward(opening: Message, caller: Caller): Line {
    if (!channel || opening.kind !== 'grpc') return DEAD_LINE;
    const asker = methods.find(opening.method) ? undefined : reflector;
    const line = channel.call(opening.method, opening.headers ?? {}, (message) => {
      asker?.see(message);
      const deliver = () => caller.deliver(isCancellation(message) ? { ...message, by: 'server' } : message);
      if (opening.headers?.['grpc-timeout'] && mayBeDeadline(message))
        setTimeout(deliver, DEADLINE_LAG_MS).unref();
      else deliver();
    });
    asker?.see(opening);
    return {
      send(message: Message<'grpc'>) {
        line.send(message);
        asker?.see(message);
      },
      hangUp: () => line.hangUp(),
    };
  }

  function tidy(exchanges: readonly Logged[][]): void {
    const all = exchanges as (Logged & { message: Message<'grpc'> })[][];
    const byMethod = groupBy(all, ([first]) => first?.message.method ?? '');
    const matchHeaders = (peerContext.config.matchHeaders ?? []).map((name) => name.toLowerCase());
    for (const [path, calls] of byMethod) {
      const isReadable = calls.every(([first]) => isProtobuf(first?.message.headers?.['content-type']));
      const { method = methods.find(path), schema } = reflector?.resultFor(path) ?? {};
      tidyCalls(calls, {
        matchHeaders,
        method: undefined,
        schema: undefined,
        ...(isReadable && { method, schema }),
      });
    }
  }

  return {
    accept: grpcListener(peerContext, take),
    forward,
    answerer: ({ method = '' }) => answerer(method, methods.find(method)),
    normalise: (message) =>
      message.kind === 'grpc' ? comparable(message, methods.find(message.method)) : message,
    settle: async () => reflector?.settled(),
    tidy,
    close: () => channel?.close(),
  };
}

function protoPathsOf({ config: { protos }, project, resolve }: PeerContext): ProtoPaths | undefined {
  if (!protos) return undefined;
  const { files, importPaths = [] } = Array.isArray(protos) ? { files: protos } : protos;
  return { root: project.root, files: files.map(resolve), importPaths: importPaths.map(resolve) };
}
