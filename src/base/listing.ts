import { excerpt } from './display';

const MOST_NAMED = 8;

/** Names for a message, with a count in place of those that would bury it. */
export function listOf(names: readonly string[]): string {
  const more = names.length - MOST_NAMED;
  const named = names.slice(0, MOST_NAMED).map((name) => excerpt(name));
  return named.join(', ') + (more > 0 ? ` and ${more} more` : '');
}
