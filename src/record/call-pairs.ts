import { pairInAnyOrder, pairInOrder } from '../base/in-order';
import type { Call } from '../peers/calls';
import type { Matcher } from '../peers/matcher';

/** Each recorded call with the one that a new run makes in its place: with the same request, or else of the same name. */
export function pairCalls(
  olds: Call[],
  news: Call[],
  matcherOf: (peer: string) => Matcher,
): (readonly [Call, Call])[] {
  const byRequest = ({ peer, opening }: Call) =>
    `${peer} ${matcherOf(peer).fingerprint(opening.message, true)}`;
  const byName = ({ peer, name }: Call) => `${peer} ${name}`;
  // Equal requests pair in their order, as a replay answers them.
  const partners = pairInAnyOrder(olds, news, [byRequest, byRequest], [byName, byName]);
  const moved = news.flatMap((call): [Call, Call][] => {
    const partner = partners.get(call);
    return partner ? [[partner, call]] : [];
  });
  return isAllowed(moved) ? moved : pairInOrder(olds, news, byRequest, byName);
}

/** Whether a replay would take the recorded calls in that order. */
function isAllowed(pairs: readonly [Call, Call][]): boolean {
  let latest = 0;
  return pairs.every(([{ anyOrder, opening, end }]) => {
    if (anyOrder) return true;
    latest = Math.max(latest, opening.ordinal);
    return latest <= end;
  });
}
