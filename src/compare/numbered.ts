import { findGaps } from '../base/align';
import { groupBy } from '../base/group-by';
import { splitLines, type LineKey } from '../base/lines';
import { pairLines } from '../base/pair';
import type { Channel } from '../model/channels';
import type { Mask } from '../model/schema';
import { FENCE, maskSpans, mergeSpans, replaceSpans, type MaskedSpan } from './masks';

/** One channel of two runs, and what makes its lines equal. */
export interface Texts {
  channel: Channel;
  step?: number;
  before: string;
  after: string;
  key: LineKey;
  /** Texts of a higher rank pair only the values that those of a lower one leave open. */
  rank?: number;
}

interface Line {
  text: string;
  key: string;
  /** Each starts with the index of its mask and a colon, since every mask has values of its own. */
  values: string[];
}

type Pair = [before: Line, after: Line];

interface Sides {
  before: Line[];
  after: Line[];
}

/**
 * Renames the values of numbered masks in each `after`, one to one, to those that stand in their places
 * in `before`, and makes each key compare them. Any such renaming keeps what repeats and what differs,
 * so a poor one can only make a diff longer.
 */
export function withRecordedValues(
  texts: readonly Texts[],
  masks: readonly Mask[],
  renaming = new Renaming(),
): readonly Texts[] {
  const numbered = masks.filter((mask) => mask.numbered);
  if (numbered.length === 0) return texts;
  const find = maskSpans(numbered);
  const spansIn = (line: string) => mergeSpans(find(line));

  const valuesIn = (line: string) =>
    spansIn(line).map((span) => markedValue(span, line.slice(span.start, span.end)));
  const read = (whole: string, key: LineKey) =>
    splitLines(whole).map((text): Line => ({ text, key: key(text), values: valuesIn(text) }));

  const channels = texts.map(({ before, after, key, rank = 0 }) => ({
    rank,
    before: read(before, key),
    after: read(after, key),
  }));
  for (const rank of new Set(channels.map((each) => each.rank).sort())) {
    const ranked = channels.filter((each) => each.rank === rank);
    renaming.learn(ranked.flatMap(evenPairs));
    const aligned = ranked.map((sides) => alignedPairs(sides, renaming));
    renaming.learn(aligned.flatMap(({ equal }) => equal));
    renaming.learn(aligned.flatMap(({ replaced }) => replaced));
  }

  const rename = (line: Line, key: LineKey): string | undefined => {
    if (line.values.length === 0) return line.text;
    const text = replaceSpans(line.text, spansIn(line.text), (span, value) =>
      textOfValue(renaming.of(markedValue(span, value))),
    );
    // A pattern may match a value in one place and not in another.
    const wanted = line.values.map((value) => renaming.of(value));
    return keyWith(key(text), valuesIn(text)) === keyWith(line.key, wanted) ? text : undefined;
  };
  const renamed = texts.map(
    ({ key }, index) => channels[index]?.after.map((line) => rename(line, key)) ?? [],
  );
  const holds = renamed.every((lines) => !lines.includes(undefined));
  return texts.map((text, index) => ({
    ...text,
    after: holds ? (renamed[index] ?? []).join('') : text.after,
    key: (line) => keyWith(text.key(line), valuesIn(line)),
  }));
}

export function markedValue({ mask }: MaskedSpan, text: string): string {
  return `${mask}:${text}`;
}

export function textOfValue(value: string): string {
  return value.slice(value.indexOf(':') + 1);
}

function keyWith(key: string, values: readonly string[]): string {
  return [key, ...values].join(`${FENCE}=`);
}

/** Lines of a kind that is as frequent on both sides, in order. No insertion can have shifted these. */
function evenPairs({ before, after }: Sides): Pair[] {
  const byKey = (lines: Line[]) =>
    groupBy(
      lines.filter(({ values }) => values.length > 0),
      ({ key }) => key,
    );
  const replayed = byKey(after);
  return [...byKey(before)].flatMap(([key, lines]) => {
    const others = replayed.get(key) ?? [];
    return lines.length === others.length ? zip(lines, others) : [];
  });
}

/** The values known so far tell apart lines that are otherwise alike. */
function alignedPairs({ before, after }: Sides, { recordedOf, replayedOf }: Renaming) {
  const keys = (lines: Line[], known: (value: string) => string) =>
    lines.map(({ key, values }) => keyWith(key, values.map(known)));
  const gaps = findGaps(
    keys(before, (value) => (replayedOf.has(value) ? value : '')),
    keys(after, (value) => recordedOf.get(value) ?? ''),
  );
  const [equal, replaced]: [Pair[][], Pair[][]] = [[], []];
  let [left, right] = [0, 0];
  for (const { from, removed, to, added } of gaps) {
    equal.push(zip(before.slice(left, from), after.slice(right, to)));
    [left, right] = [from + removed, to + added];
    const [gone, come] = [before.slice(from, left), after.slice(to, right)];
    const partners = pairLines(
      gone.map(({ key }) => key),
      come.map(({ key }) => key),
    );
    replaced.push(
      zip(
        gone,
        partners.map((partner) => come[partner]),
      ),
    );
  }
  equal.push(zip(before.slice(left), after.slice(right)));
  return { equal: equal.flat(), replaced: replaced.flat() };
}

function zip<T>(left: readonly T[], right: readonly (T | undefined)[]): [T, T][] {
  return left.flatMap((item, index): [T, T][] => {
    const other = right[index];
    return other === undefined ? [] : [[item, other]];
  });
}

export class Renaming {
  readonly recordedOf = new Map<string, string>();
  readonly replayedOf = new Map<string, string>();
  private readonly spares = new Map<string, string>();

  /** The most frequent pairing wins, so that the odd line is the one that differs. */
  learn(pairs: readonly Pair[]): void {
    const votes = new Map<string, { recorded: string; replayed: string; count: number }>();
    for (const [recorded, replayed] of pairs.flatMap(([before, after]) => zip(before.values, after.values))) {
      if (parseInt(recorded) !== parseInt(replayed)) continue;
      const id = recorded + FENCE + replayed;
      votes.set(id, { recorded, replayed, count: (votes.get(id)?.count ?? 0) + 1 });
    }
    for (const { recorded, replayed } of [...votes.values()].sort((a, b) => b.count - a.count)) {
      if (this.recordedOf.has(replayed) || this.replayedOf.has(recorded)) continue;
      this.recordedOf.set(replayed, recorded);
      this.replayedOf.set(recorded, replayed);
    }
  }

  /** A new value keeps its spelling, unless another now has that. Then it takes one that was given up. */
  of(value: string): string {
    const known = this.recordedOf.get(value) ?? this.spares.get(value);
    if (known !== undefined) return known;
    let spare = value;
    for (let next = this.replayedOf.get(spare); next !== undefined; next = this.replayedOf.get(spare))
      spare = next;
    this.spares.set(value, spare);
    return spare;
  }
}
