import {
  LSPErrorCodes,
  ResponseError,
  type CancellationToken,
  type Connection,
} from 'vscode-languageserver/node';
import { messageOf } from '../base/display';
import type { Answer, Params, Requests, ToClient, ToServer } from './protocol';

/** The server's end of protocol.ts, with its types. */
export class Channel {
  /** Another editor would log each notice as unknown, so it gets none. */
  hasExtension = false;

  constructor(private readonly connection: Connection) {}

  answer<Method extends keyof Requests>(
    method: Method,
    handler: (params: Params<Method>, signal: AbortSignal) => Answer<Method> | Promise<Answer<Method>>,
  ): void {
    this.connection.onRequest(
      method,
      async (params: Params<Method>, token: CancellationToken): Promise<unknown> => {
        try {
          return await handler(params, signalOf(token));
        } catch (error) {
          return new ResponseError(LSPErrorCodes.RequestFailed, messageOf(error));
        }
      },
    );
  }

  listen<Method extends keyof ToServer>(method: Method, handler: (params: ToServer[Method]) => void): void {
    this.connection.onNotification(method, handler);
  }

  tell<Method extends keyof ToClient>(method: Method, params: ToClient[Method]): void {
    if (this.hasExtension) void this.connection.sendNotification(method, params);
  }
}

export function signalOf(token: CancellationToken): AbortSignal {
  const cancel = new AbortController();
  if (token.isCancellationRequested) cancel.abort();
  token.onCancellationRequested(() => cancel.abort());
  return cancel.signal;
}
