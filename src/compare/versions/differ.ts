import { findGaps } from '../../base/align';
import { exactly, splitLines } from '../../base/lines';
import { mapStrings } from '../../base/values';
import type { Channel } from '../../model/channels';
import type { Mask } from '../../model/schema';
import type { SecretValues } from '../../secrets/redactor';
import { hidden, hideAcross, markOtherValues } from '../../secrets/shown';
import { withContext, type ShownHunk } from '../locate';
import { namingMasks } from '../masks';

/** In the order of a report. All but the last are changes of shape. */
export const CHANGE_KINDS = [
  'weakened',
  'exit',
  'traffic',
  'files',
  'command',
  'input',
  'action',
  'setting',
  'text',
] as const;

export type ChangeKind = (typeof CHANGE_KINDS)[number];

/** What a difference is about. */
export interface Topic {
  kind: ChangeKind;
  /** Such as "the request GET /me". Text has none, so that one change in several places is one. */
  subject: string;
  /** The subject says it all, whatever the lines are. */
  isWhole?: boolean;
  /** The heading of the part that the lines are in. */
  section?: string;
  /** Of the step, as it is shown. */
  command?: string;
  step?: number;
  channel?: Channel;
}

/** One difference between two versions of a fixture or a config, with its secrets hidden. */
export type Revised = Topic & ShownHunk;

/** A difference that is found by no comparison, with these lines as new. */
export function revisedAs(topic: Topic, added: string[] = []): Revised {
  return { channel: 'stdout', ...topic, line: 0, removed: [], added, before: [], after: [] };
}

/** Lines with equal keys are equal. `shown` has no secret, and ends in its newline. */
export interface Line {
  key: string;
  shown: string;
}

/** Compares the parts of two versions as they are stored, and collects the differences as they may be shown. */
export class Differ {
  constructor(
    private readonly secrets: SecretValues,
    private readonly masks: readonly Mask[] = [],
    readonly found: Revised[] = [],
    private readonly place: Pick<Topic, 'command' | 'step'> = {},
  ) {}

  /** The same, for the parts of one step. */
  within(place: Pick<Topic, 'command' | 'step'>): Differ {
    return new Differ(this.secrets, this.masks, this.found, place);
  }

  readonly hide = (text: string): string => hidden(text, this.secrets);

  /** For what is about to be quoted or cut, after which a secret would no longer be known. */
  hideIn<T>(value: T): T {
    return mapStrings(value, this.hide);
  }

  /** `widths` are the terminal's, if it is a screen. */
  linesOf(
    text: string,
    { masked = false, widths }: { masked?: boolean; widths?: readonly number[] } = {},
  ): Line[] {
    const piece = { text };
    hideAcross([piece], this.secrets, { widths });
    const [shown, keyOf] = [
      splitLines(piece.text),
      masked && this.masks.length > 0 ? namingMasks(this.masks) : exactly,
    ];
    return splitLines(text).map((line, index) => ({ key: keyOf(line), shown: shown[index] ?? '' }));
  }

  compareTexts(
    topic: Topic,
    before: string,
    after: string,
    options?: Parameters<Differ['linesOf']>[1],
  ): void {
    if (before !== after) this.compare(topic, this.linesOf(before, options), this.linesOf(after, options));
  }

  compare(topic: Topic, before: readonly Line[], after: readonly Line[]): void {
    const keys = (lines: readonly Line[]) => lines.map(({ key }) => key);
    const shown = (lines: readonly Line[], from: number, count: number) =>
      lines.slice(from, from + count).map((line) => line.shown);
    const hunks = findGaps(keys(before), keys(after)).map((gap) => {
      const removed = shown(before, gap.from, gap.removed);
      const added = markOtherValues(removed, shown(after, gap.to, gap.added));
      return { channel: topic.channel ?? 'stdout', line: gap.from, removed, added };
    });
    if (hunks.length === 0) return;
    for (const hunk of withContext(shown(before, 0, before.length).join(''), hunks))
      this.found.push({
        ...this.place,
        ...topic,
        subject: this.hide(topic.subject),
        section: topic.section && this.hide(topic.section),
        ...hunk,
      });
  }
}

/** The items of two lists side by side. Where as many went as came, each is taken to have become the other. */
export function pairUp<T>(
  before: readonly T[],
  after: readonly T[],
  keyOf: (item: T) => string,
  mayBecome: (old: T, now: T) => boolean = () => false,
): [T | undefined, T | undefined][] {
  const pairs: [T | undefined, T | undefined][] = [];
  let [i, j] = [0, 0];
  const end = { from: before.length, removed: 0, to: after.length, added: 0 };
  for (const { from, removed, added } of [...findGaps(before.map(keyOf), after.map(keyOf)), end]) {
    while (i < from) pairs.push([before[i++], after[j++]]);
    const [gone, come] = [before.slice(i, (i += removed)), after.slice(j, (j += added))];
    const isAlike = removed === added && gone.every((item, index) => mayBecome(item, come[index] as T));
    gone.forEach((item, index) => pairs.push([item, isAlike ? come[index] : undefined]));
    if (!isAlike) for (const item of come) pairs.push([undefined, item]);
  }
  return pairs;
}
