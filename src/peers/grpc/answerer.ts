import { excerpt } from '../../base/display';
import type { Message } from '../../model/message';
import { CONFIG_NAME } from '../../project/config';
import { itemsOf, readEvent, type Answerer } from '../answerer';
import { bytesOf } from './payloads';
import { grpc } from './protocol';
import type { Method } from './schema';
import { endingFrom, trailersFor, type Ending } from './status';

type GrpcMessage = Message<'grpc'>;

/** Each message of the program is a request, and so is the end of a stream of them. The answer to the last ends the call. */
export function answerer(path: string, method: Method | undefined): Answerer {
  const head = { kind: 'grpc', method: path } as const;
  const end = (ending: Ending): GrpcMessage => ({
    ...head,
    event: 'error',
    ...endingFrom(trailersFor(ending)),
  });
  let isAccepted = false;
  return {
    isRequest: ({ event }) => event === 'send' || (event === 'close' && method?.clientStreams === true),
    endings: ['error'],
    read({ document, request, placeholders }) {
      if (!method)
        throw new Error(
          `the peer has no schema for ${excerpt(path)}. Add its .proto file to the peer's "protos" in ${CONFIG_NAME}.`,
        );
      const given = itemsOf(document).map((item) => {
        const event = 'status' in item.data ? 'error' : 'recv';
        const message = readEvent('grpc', document, item, { method: path, event }, [
          'recv',
          'response',
          'error',
        ]);
        if (message.event !== 'error' && (message.payload ?? message.base64) === undefined)
          throw new Error('it has neither "payload" nor "status". Give one.');
        return grpc.serve(message, (text) => placeholders.expand(text), false);
      });
      const messages = given.flatMap((message): GrpcMessage[] => {
        if (message.event === 'error') return [end(message)];
        const accept = isAccepted
          ? []
          : [{ ...head, event: 'accept', headers: message.headers ?? {} } as const];
        isAccepted = true;
        return [...accept, { ...head, event: 'recv', bytes: bytesOf(message, method) }];
      });
      const isLast = !method.clientStreams || request.event === 'close';
      return isLast && !messages.some(({ event }) => event === 'error')
        ? [...messages, end({ trailers: given.at(-1)?.trailers })]
        : messages;
    },
  };
}
