import { printValue } from '../../../base/values';
import type { Failure, Turn } from './turns';

export interface Answering {
  turn: Turn;
  /** From 1. Ids are made of it, so that two imports give one fixture. */
  number: number;
  /** The one that was asked for. */
  model: string;
  /** The request wants a stream to end with its token counts. */
  includeUsage?: boolean;
  /** A stream stops before the events that say that it is complete. */
  unfinished?: boolean;
}

/** How one vendor's servers spell a turn. */
export interface Api {
  path: RegExp;
  /** What a request asks for, for an API that has this in the URL and not in the body. */
  askedIn?(
    path: string,
    query: Record<string, unknown>,
  ): { model: string; form: 'whole' | 'events' | 'list' };
  whole(answering: Answering): object;
  /** Server-sent events. */
  events(answering: Answering): string[];
  failure(failure: Failure): object;
}

export function namedEvent(event: { type: string }): string {
  return `event: ${event.type}\ndata: ${printValue(event)}\n\n`;
}

/** For an API that counts the cache's tokens among the prompt's. */
export function promptTokensOf({ inputTokens, cacheReadTokens = 0, cacheWriteTokens = 0 }: Turn): number {
  return inputTokens + cacheReadTokens + cacheWriteTokens;
}
