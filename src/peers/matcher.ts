import { remember } from '../base/remember';
import { toValue, type Value } from '../base/values';
import { REPLAY_BUDGET_MS, withPatternBudget } from '../compare/budget';
import { findDifferences, fingerprintOf, ignoring, type FieldRules } from '../compare/fields';
import { carriesOperation, termsOf } from '../compare/headers';
import { lineKey } from '../compare/masks';
import type { Difference } from '../model/amendment';
import { headerOf, type Message } from '../model/message';
import { formatOf, type Mask, type Metadata } from '../model/schema';
import type { PeerConfig } from '../project/peer-config';
import { mayHideScheme } from '../secrets/credentials';
import type { RequestRules } from './protocol';
import { protocolOf } from './protocols';

/** Tells how a message from the program differs from a recorded one, by one peer's rules. */
export class Matcher {
  readonly rules: FieldRules;
  private readonly fields = new WeakMap<Message, Map<string, Value>>();
  /** The config's `matchHeaders`, in lower case. An exemption starts with "!". */
  private readonly listed: string[];
  private readonly format: number;

  constructor(
    config: Pick<PeerConfig, 'ignore' | 'matchHeaders'>,
    private readonly masks: readonly Mask[],
    private readonly credentials: RequestRules,
    private readonly normalise: (message: Message) => Message,
    metadata: Pick<Metadata, 'format' | 'ignore'>,
  ) {
    this.format = formatOf(metadata);
    // A user's pattern is dear to guard, and most lines of a run's requests repeat.
    const [key, keys] = [lineKey(masks, false), new Map<string, string>()];
    const known = (line: string) => remember(keys, line, () => key(line));
    const ignore = [...(config.ignore ?? []), ...(metadata.ignore ?? [])];
    this.rules = { ignore, key: masks.length > 0 ? known : key };
    this.listed = (config.matchHeaders ?? []).map((name) => name.toLowerCase());
  }

  /** Both are as a fixture stores them. */
  differences(recorded: Message, actual: Message, exact = false): Difference[] {
    const ignore = [...this.rules.ignore, ...(protocolOf(recorded.kind).unspecified?.(recorded) ?? [])];
    const names = this.comparedHeaders(recorded, actual);
    const fieldsOf = (message: Message) =>
      this.withHeaders(exact ? this.ownFields(message) : this.meant(message), message, names);
    return findDifferences(fieldsOf(recorded), fieldsOf(actual), { ...this.rules, ignore }).filter(
      ({ before, after }) => this.format >= 2 || !mayHideScheme([before, after]),
    );
  }

  /** Nearly always equal for requests that match, so that one is found without a look at all the others. */
  fingerprint(message: Message, withHeaders: boolean): string {
    // A request that was written by hand seldom has these two.
    const all = withHeaders ? headerNames(message) : [];
    const names = this.byRule(all).filter((name) => !/^(?:accept|content-type)$/.test(name));
    const fields = this.withHeaders(this.meant(message), message, names);
    const print = () => fingerprintOf(fields, this.rules);
    // Every value meets every mask here, and one guard for all costs less than one for each.
    return this.masks.some(({ pattern }) => pattern) ? withPatternBudget(REPLAY_BUDGET_MS, print) : print();
  }

  /** All that a message from the program says, whether or not it is compared. */
  fieldsOf(message: Message): Value {
    const headers = headerNames(message).map(
      (name) => [name, headerOf(message.headers, name) ?? ''] as const,
    );
    return new Map(this.meant(message)).set('headers', new Map(headers));
  }

  /** What a recording keeps of a request's headers. */
  recordedHeaders({ kind, headers }: Message): Pick<Message, 'checked' | 'headers'> {
    if (this.format < 2 || (!protocolOf(kind).alwaysChecked && !headers)) return { headers };
    const isIgnored = ignoring(this.rules.ignore);
    const isCompared = (name: string, value: string) =>
      this.byRule([name]).length > 0 &&
      !isIgnored(['headers', name]) &&
      !isIgnored(['headers']) &&
      (this.listed.includes(name) || termsOf(name, value) !== undefined);
    // The type says how the body is read. By a placeholder, recording again sees that an old value has become a secret.
    const kept = Object.entries(headers ?? {}).filter(([spelt]) => {
      const name = spelt.toLowerCase();
      const value = headerOf(headers, name) ?? '';
      return isCompared(name, value) || name === 'content-type' || value.includes('${secret.');
    });
    return { checked: true, headers: kept.length > 0 ? Object.fromEntries(kept) : undefined };
  }

  /**
   * A request with `checked` has all the headers that count, so any that the program adds goes by the rule. One
   * without it was written by hand, and asks only for the headers that it has.
   */
  private comparedHeaders(recorded: Message, actual: Message): string[] {
    const stored = headerNames(recorded);
    const added = headerNames(actual).filter((name) => !stored.includes(name));
    const checked = this.format < 2 ? undefined : recorded.checked;
    const own = Array.isArray(checked) ? checked.map((name) => name.toLowerCase()) : this.byRule(stored);
    const names = checked ? [...own, ...this.byRule(added)] : own;
    return [...names, ...this.listed].filter((name) => !this.listed.includes(`!${name}`));
  }

  private byRule(names: readonly string[]): string[] {
    const isUsual = (name: string) => this.format >= 2 && carriesOperation(name);
    return names.filter(
      (name) => !this.listed.includes(`!${name}`) && (this.listed.includes(name) || isUsual(name)),
    );
  }

  private withHeaders(fields: Map<string, Value>, { headers }: Message, names: readonly string[]): Value {
    const values = names.flatMap((name) => {
      const whole = headerOf(headers, name);
      const value = whole === undefined || this.listed.includes(name) ? whole : termsOf(name, whole);
      return value === undefined ? [] : [[name, this.credentials.comparable(name, value)] as const];
    });
    return new Map(fields).set('headers', new Map(values));
  }

  private meant(message: Message): Map<string, Value> {
    return remember(this.fields, message, () => this.ownFields(this.normalise(message)));
  }

  private ownFields(message: Message): Map<string, Value> {
    return toValue(protocolOf(message.kind).requestFields(message, this.credentials)) as Map<string, Value>;
  }
}

function headerNames({ headers = {} }: Message): string[] {
  return [...new Set(Object.keys(headers).map((name) => name.toLowerCase()))];
}
