import { types } from 'node:util';
import type { Matcher } from './types';

/** Whole, since the session hides secrets in it before it cuts it. */
export function describeMatcher<T>(noun: string, matcher: Matcher<T> | undefined): string {
  if (matcher === undefined) return noun;
  if (typeof matcher === 'string') return `${noun} with ${JSON.stringify(matcher)}`;
  return `${noun} that matches ${String(matcher)}`;
}

/** It throws for what is no matcher, or would match anything. */
export function testFor<T>(call: string, matcher: Matcher<T> | undefined): (value: T) => boolean {
  if (matcher === undefined) return () => true;
  if (types.isRegExp(matcher)) return (value) => stringsIn(value).some((each) => each.search(matcher) !== -1);
  if (typeof matcher === 'string' && matcher !== '')
    return (value) => stringsIn(value).some((each) => each.includes(matcher));
  if (typeof matcher !== 'function')
    throw new Error(`${call}: give it a string that is not empty, a regular expression or a function.`);
  return (value) => {
    const answer = matcher(value);
    if (types.isPromise(answer))
      throw new Error(
        `${call}: its function returned a promise, which would always pass. Remove its "async".`,
      );
    return Boolean(answer);
  };
}

function stringsIn(value: unknown): string[] {
  if (typeof value === 'string') return [value];
  return typeof value === 'object' && value !== null ? Object.values(value).flatMap(stringsIn) : [];
}
