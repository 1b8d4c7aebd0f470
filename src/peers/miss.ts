import type { Difference } from '../model/amendment';
import { eventAt, type Fixture } from '../model/fixture';
import { mapHeaders, type Message } from '../model/message';
import type { Miss } from '../model/new-call';
import { callName } from '../model/traffic';
import { CONTENT_KEYS } from '../model/traffic-schema';
import type { Placeholders } from '../project/placeholders';
import type { ScriptedMessage } from './calls';
import type { Matcher } from './matcher';

export interface MissContext {
  placeholders: Placeholders;
  matcherOf(peer: string): Matcher;
  /** A message from the program as it would be stored now, when more credentials are known. */
  storeAgain(actual: Message): Message;
  /** With this, each message that matches no recorded one is reported, and another call never passes for a recorded one. */
  onMiss?(miss: Omit<Miss, 'step'>): void;
}

/** Follows the replay of one step, to tell where in its events a request that they lack belongs. */
export class Misses {
  /** The index of the latest event that a new call must follow. */
  private reached: number;

  constructor(
    private readonly fixture: Fixture,
    private readonly context: MissContext,
  ) {
    const [first] = fixture.steps[0].events;
    this.reached = first?.kind === 'run' ? first.index : (first?.index ?? 0) - 1;
  }

  passed({ event }: ScriptedMessage): void {
    this.reached = Math.max(this.reached, event.index);
  }

  /** A pipe is given all its input at once, which says nothing of when the program reads it. */
  gaveInput(eventIndex: number): void {
    if (this.fixture.metadata.terminal ?? eventAt(this.fixture, eventIndex)?.kind !== 'stdin')
      this.reached = Math.max(this.reached, eventIndex);
  }

  /** `due` is the opening of the recorded call that is to come next. */
  note(peer: string, actual: Message, instead: ScriptedMessage | undefined, due?: ScriptedMessage): void {
    const { context } = this;
    const matcher = context.matcherOf(peer);
    const stored = () => context.storeAgain(actual);
    context.onMiss?.({
      after: Math.min(this.reached, (due?.event.index ?? Infinity) - 1),
      peer,
      call: instead && instead !== instead.call.opening ? instead.call.name : callName(actual),
      instead: instead && { eventIndex: instead.event.index, message: instead.message },
      opens: !instead || instead === instead.call.opening,
      request: () => asRecorded(stored(), matcher),
      identity: () => matcher.fingerprint(stored(), false),
      differences: (recorded) => differencesOf(recorded, stored(), matcher),
      knows: (name) => context.placeholders.has(name),
    });
  }
}

/** Format 1 has no rule for which headers count, but the type of the content says how a body is read. */
function asRecorded(request: Message, matcher: Matcher): Message {
  const { checked, headers } = matcher.recordedHeaders(request);
  const kept = checked
    ? headers
    : mapHeaders(headers, (name, value) => (name === 'content-type' ? value : []));
  return { ...request, checked, headers: Object.keys(kept ?? {}).length > 0 ? kept : undefined };
}

function differencesOf(recorded: Message, actual: Message, matcher: Matcher): Difference[] | undefined {
  if (recorded.event !== actual.event) return undefined;
  const differences = matcher.differences(recorded, actual);
  // Only a replay with the recorded message knows where to end a body that goes on.
  const mayFit = recorded.open && differences.some(isInBody) && differences.every(isInBody);
  return mayFit ? undefined : differences;
}

function isInBody({ path: [field] }: Difference): boolean {
  return field === 'open' || CONTENT_KEYS.includes(String(field));
}
