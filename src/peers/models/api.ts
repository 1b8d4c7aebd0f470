import type { Turn } from '../../session/model-turns';

export interface Answering {
  turn: Turn;
  /** From 1. Ids are made of it, so that two imports give one fixture. */
  number: number;
  /** The one that was asked for. */
  model: string;
}

/** How one vendor's servers spell a turn. */
export interface Api {
  path: RegExp;
  whole(answering: Answering): object;
  /** Server-sent events. */
  events(answering: Answering): string[];
}
