import { isRecord } from '../../base/checks';
import type { Answer } from './reply';

const printed = new WeakMap<object, string | undefined>();

/** Stands for an answer that is JSON already, so that its numbers keep their spelling. Undefined is no answer. */
export function printedAnswer(json: string | undefined): Answer {
  const answer = {};
  printed.set(answer, json);
  return answer;
}

/** Undefined for what JSON has no spelling for. It throws for a cycle or a BigInt. */
export function printAnswer(answer: unknown): string | undefined {
  return isRecord(answer) && printed.has(answer) ? printed.get(answer) : JSON.stringify(answer);
}
