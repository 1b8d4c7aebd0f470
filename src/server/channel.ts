import { LSPErrorCodes, ResponseError } from 'vscode-languageserver/node';
import type { CancellationToken, Connection } from 'vscode-languageserver/node';
import { messageOf } from '../base/display';
import type { Requests, ToClient, ToServer } from './protocol';

type Answer<Method extends keyof Requests> = Requests[Method]['answer'];

/** The server's end of protocol.ts, with its types. */
export class Channel {
  /** Another editor would log each notice as unknown, so it gets none. */
  hasExtension = false;

  constructor(private readonly connection: Connection) {}

  answer<Method extends keyof Requests>(
    method: Method,
    handler: (
      params: Requests[Method]['params'],
      signal: AbortSignal,
    ) => Answer<Method> | Promise<Answer<Method>>,
  ): void {
    this.connection.onRequest(
      method,
      async (params: Requests[Method]['params'], token: CancellationToken): Promise<unknown> => {
        const cancel = new AbortController();
        if (token.isCancellationRequested) cancel.abort();
        token.onCancellationRequested(() => cancel.abort());
        try {
          return await handler(params, cancel.signal);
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
