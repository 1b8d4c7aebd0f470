import { REPLAY_BUDGET_MS, withinBudget } from '../compare/budget';
import { findDifferences } from '../compare/fields';
import type { Difference } from '../compare/fields';
import { lineKey } from '../compare/masks';
import type { LineKey } from '../compare/masks';
import { comparedFields } from '../compare/requests';
import type { PeerConfig } from '../project/peer-config';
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
  ) {
    this.key = lineKey(masks, false);
  }

  /** Both are as a fixture stores them. */
  differences(recorded: Message, actual: Message): Difference[] {
    const anyPath = recorded.kind === 'ws' && recorded.event === 'open' && recorded.path === undefined;
    const ignore = [...(this.config.ignore ?? []), ...(anyPath ? ['path', 'query'] : [])];
    const compare = () =>
      findDifferences(this.fieldsOf(recorded), this.fieldsOf(actual), { ignore, key: this.key });
    return this.masks.length > 0 ? withinBudget(REPLAY_BUDGET_MS, compare) : compare();
  }

  private fieldsOf(message: Message): Map<string, Value> {
    const fields =
      this.fields.get(message) ??
      comparedFields(this.normalise(message), {
        matchHeaders: (this.config.matchHeaders ?? []).map((name) => name.toLowerCase()),
        isCredential: this.credentials.isCredential,
      });
    this.fields.set(message, fields);
    return fields;
  }
}
