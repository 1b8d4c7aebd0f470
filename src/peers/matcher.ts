import { REPLAY_BUDGET_MS, withinBudget } from '../compare/budget';
import { findDifferences } from '../compare/fields';
import type { Difference } from '../compare/fields';
import { lineKey } from '../compare/masks';
import type { LineKey } from '../compare/masks';
import { comparedFields } from '../compare/requests';
import type { PeerConfig } from '../project/peer-config';
import { remember } from '../project/remember';
import type { Mask } from '../session/schema';
import type { Message } from '../session/traffic';
import type { Value } from '../session/values';
import type { Credentials } from './credentials';

/** Tells how a message from the program differs from a recorded one, by one peer's rules. */
export class Matcher {
  private readonly fields = new WeakMap<Message, Map<string, Value>>();
  private readonly key: LineKey;

  constructor(
    private readonly config: PeerConfig,
    private readonly masks: readonly Mask[],
    private readonly credentials: Credentials,
    private readonly normalise: (message: Message) => Message,
    readonly format = 1,
  ) {
    this.key = lineKey(masks, false);
  }

  /** Both are as a fixture stores them. */
  differences(recorded: Message, actual: Message, exact = false): Difference[] {
    const anyPath = recorded.kind === 'ws' && recorded.event === 'open' && recorded.path === undefined;
    const ignore = [...(this.config.ignore ?? []), ...(anyPath ? ['$.path', '$.query'] : [])];
    const fieldsOf = (message: Message) => (exact ? this.spelt(message) : this.meant(message));
    const compare = () => findDifferences(fieldsOf(recorded), fieldsOf(actual), { ignore, key: this.key });
    return this.masks.length > 0 ? withinBudget(REPLAY_BUDGET_MS, compare) : compare();
  }

  private meant(message: Message): Map<string, Value> {
    return remember(this.fields, message, () => this.spelt(this.normalise(message)));
  }

  private spelt(message: Message): Map<string, Value> {
    const matchHeaders = (this.config.matchHeaders ?? []).map((name) => name.toLowerCase());
    return comparedFields(message, { matchHeaders, comparable: this.credentials.comparable });
  }
}
