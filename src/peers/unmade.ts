import { remember } from '../base/remember';
import type { Message } from '../model/message';
import type { Call } from './calls';
import type { Matcher } from './matcher';

/** The recorded calls that the program has still to make, in their recorded order. */
export class UnmadeCalls {
  private readonly byPeer = new Map<string, Set<Call>>();
  /** For each peer whose calls have come in another order. */
  private readonly byFingerprint = new Map<string, Map<string, Set<Call>>>();
  /** Those whose order counts. The one that ended first is last. */
  private readonly ordered: Call[];

  constructor(calls: readonly Call[]) {
    for (const call of calls) this.of(call.peer).add(call);
    this.ordered = calls
      .filter((call) => !call.anyOrder)
      .sort((a, b) => a.end - b.end)
      .reverse();
  }

  /** The call that must be made before any that began after its end. */
  get first(): Call | undefined {
    return this.ordered.at(-1);
  }

  of(peer: string): Set<Call> {
    return remember(this.byPeer, peer, () => new Set());
  }

  isDue({ anyOrder, opening }: Call): boolean {
    return anyOrder || opening.ordinal <= (this.first?.end ?? Infinity);
  }

  /** The calls that are most likely to match: the next in order, and then those with the request's fingerprint. */
  *likely(peer: string, actual: Message, matcher: Matcher): Generator<Call> {
    const [next] = this.of(peer);
    if (next) yield next;
    // A request that was written by hand has no `checked`, and lacks most of the headers that the program sends.
    const fingerprintOf = (recorded: Message) =>
      matcher.fingerprint(recorded, recorded.checked !== undefined);
    const index = remember(this.byFingerprint, peer, () => {
      const calls = new Map<string, Set<Call>>();
      for (const call of this.of(peer))
        remember(calls, fingerprintOf(call.opening.message), () => new Set<Call>()).add(call);
      return calls;
    });
    for (const withHeaders of [true, false]) {
      const alike = index.get(matcher.fingerprint(actual, withHeaders));
      for (const call of alike ?? []) {
        if (this.of(peer).has(call)) yield call;
        else alike?.delete(call);
      }
    }
  }

  delete(call: Call): void {
    this.of(call.peer).delete(call);
    while (this.first && !this.of(this.first.peer).has(this.first)) this.ordered.pop();
  }
}
