import { types } from 'node:util';
import { excerpt } from '../../base/display';
import { mapStrings } from '../../base/values';
import type { Matcher } from './types';

export interface Match {
  /** What matched, and then a pattern's groups. */
  parts: string[];
  end: number;
}

const LONGEST_FUNCTION = 160;

/** As a message names it. It throws for what is no matcher, or would match anything. */
export function describeMatcher(call: string, matcher: unknown, hide: (text: string) => string): string {
  if (typeof matcher === 'string' && matcher !== '') return JSON.stringify(matcher);
  if (types.isRegExp(matcher)) return String(matcher);
  // Hidden first, since a secret that is cut or has other spaces would not be known for one.
  if (typeof matcher === 'function')
    return excerpt(hide(String(matcher)).replace(/\s+/g, ' '), LONGEST_FUNCTION);
  throw new Error(`${call}: give it a string that is not empty, a regular expression or a function.`);
}

/** A function matches the whole text. */
export function findIn(text: string, matcher: Matcher): Match | undefined {
  if (typeof matcher === 'function')
    return ask(matcher, text) ? { parts: [text], end: text.length } : undefined;
  if (typeof matcher === 'string') {
    const index = text.indexOf(matcher);
    return index === -1 ? undefined : { parts: [matcher], end: index + matcher.length };
  }
  // A copy, since one with the flag "g" remembers where it last matched.
  const found = new RegExp(matcher).exec(text);
  return found ? { parts: [...found], end: found.index + found[0].length } : undefined;
}

/** A string or a pattern may be in any one string of `value`, or in its JSON. */
export function holds<T extends object>(value: T, matcher: Matcher<T>): boolean {
  if (typeof matcher === 'function') return ask(matcher, value);
  const texts = [JSON.stringify(value)];
  mapStrings(value, (text) => (texts.push(text), text));
  return texts.some((text) => findIn(text, matcher));
}

function ask<T>(matcher: (value: T) => unknown, value: T): boolean {
  const answer = matcher(value);
  if (types.isPromise(answer))
    throw new Error(
      'The function of a wait returned a promise, which would always pass. Remove its "async".',
    );
  return Boolean(answer);
}
