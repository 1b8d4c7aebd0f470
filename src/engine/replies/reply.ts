import type { Request } from '../../model/replies';

export type { ProxiedCall, Request } from '../../model/replies';

/** A part of what a language model says, or an error in its place. A model transcript has the same. */
export type Block =
  | { type: 'text'; text: string }
  | { type: 'thinking'; thinking: string }
  | { type: 'tool_call'; name: string; input?: Record<string, unknown> }
  | { type: 'error'; message: string }
  | {
      type: 'http_error';
      status: number;
      message?: string;
      headers?: Record<string, string>;
      bypassSdkRetry?: boolean;
    };

/** Blocks, with the counts of tokens to report. */
export interface Turn {
  response: Block | readonly Block[];
  usage?: Partial<Record<`${'input' | 'output' | 'cache_read' | 'cache_write'}_tokens`, number>>;
}

/** The `data` of an event that a server sends. Its protocol has the full list of keys. */
export interface EventData {
  event?: string;
  status?: number | { code: number; message?: string };
  headers?: Record<string, string | string[]>;
  json?: unknown;
  text?: string;
  payload?: unknown;
  [key: string]: unknown;
}

/** What one request gets. The items of a list are sent in turn. */
export type Answer = Block | Turn | EventData | readonly (Block | EventData)[];

/** `index` counts the requests that this reply has been given, from 0. A promise holds the answer back. */
export type ReplyFunction = (request: Request, index: number) => Answer | PromiseLike<Answer>;

/** A function for all requests, or a list with an item for each. */
export type Reply = ReplyFunction | readonly (Answer | PromiseLike<Answer> | ReplyFunction)[];
