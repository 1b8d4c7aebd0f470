import type { Failure, Turn } from './turns';

export interface Answering {
  turn: Turn;
  /** From 1. Ids are made of it, so that two imports give one fixture. */
  number: number;
  /** The one that was asked for. */
  model: string;
  /** The request wants a stream to end with its token counts. */
  includeUsage?: boolean;
}

/** How one vendor's servers spell a turn. */
export interface Api {
  path: RegExp;
  whole(answering: Answering): object;
  /** Server-sent events. */
  events(answering: Answering): string[];
  failure(failure: Failure): object;
}
