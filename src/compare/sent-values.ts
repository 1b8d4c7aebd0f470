import { splitLines } from '../base/lines';
import { Numeral, printValue, type Value } from '../base/values';
import type { Mask } from '../model/mask-schema';
import { valueAt } from '../model/copy-differences';
import { leadsOf } from './fields';
import { replaceValues } from './learnt-values';
import { maskSpans, mergeSpans, type MaskedSpan } from './masks';
import { markedValue, textOfValue } from './numbered';

/** A shorter value may stand in an answer by chance, as the id 2 does in "jsonrpc": "2.0". */
const SHORTEST_UNIQUE = 8;

type Scalar = string | Numeral;

/** What the values of numbered masks have become in the program's requests, so that an answer can repeat them. */
export class SentValues {
  /** By recorded value, where the latest request had another. */
  private readonly sentFor = new Map<string, string>();
  private readonly spansIn: ((line: string) => MaskedSpan[]) | undefined;

  constructor(masks: readonly Mask[]) {
    const numbered = masks.filter((mask) => mask.numbered);
    this.spansIn = numbered.length > 0 ? maskSpans(numbered) : undefined;
  }

  /** `fields` gives those of the recorded request and of the one that was sent, and is asked only if a mask is numbered. */
  learn(fields: () => readonly [recorded: Value, sent: Value]): void {
    if (this.spansIn) this.pair('', ...fields());
  }

  /** A recorded answer with the new values. `inBytes` is for what it holds in base64. */
  applyTo<Answer extends { base64?: string }>(
    answer: Answer,
  ): { answer: Answer; inBytes: (text: string) => string } {
    const unchanged = { answer, inBytes: (text: string) => text };
    if (this.sentFor.size === 0) return unchanged;
    const whole = answer.base64 === undefined ? printValue(answer) : undefined;
    const present = [...this.sentFor].filter(([value]) => whole?.includes(spelt(value)) ?? true);
    if (present.length === 0) return unchanged;
    const unique = new Map(present.filter(([value]) => textOfValue(value).length >= SHORTEST_UNIQUE));
    if (whole === undefined) return { answer, inBytes: (text) => replaceValues(text, unique) };
    return { ...unchanged, answer: this.renamed('', answer, unique) as Answer };
  }

  private pair(name: string, recorded: Value, sent: Value | undefined): void {
    if (recorded instanceof Map || Array.isArray(recorded)) {
      for (const [key, item] of recorded.entries()) this.pair(String(key), item, valueAt(sent, [key]));
    } else if (isScalar(recorded) && isScalar(sent)) {
      const valuesIn = (scalar: Scalar) =>
        this.find(name, scalar).map((span) => markedValue(span, textOf(scalar).slice(span.start, span.end)));
      const [olds, news] = [valuesIn(recorded), valuesIn(sent)];
      for (const [index, old] of olds.length === news.length ? olds.entries() : []) {
        const now = news[index] ?? old;
        if (now === old) this.sentFor.delete(old);
        else if (parseInt(now) === parseInt(old)) this.sentFor.set(old, now);
      }
    }
  }

  /** In one pass, since two values may have changed places. */
  private renamed(name: string, value: unknown, unique: ReadonlyMap<string, string>): unknown {
    if (isScalar(value)) {
      const text = textOf(value);
      let [result, done] = ['', 0];
      for (const span of this.find(name, value)) {
        const sent = this.sentFor.get(markedValue(span, text.slice(span.start, span.end)));
        if (sent === undefined) continue;
        result += replaceValues(text.slice(done, span.start), unique) + textOfValue(sent);
        done = span.end;
      }
      result += replaceValues(text.slice(done), unique);
      if (typeof value === 'string') return result;
      return /^-?(?:0|[1-9]\d*)(?:\.\d+)?(?:e[+-]?\d+)?$/i.test(result) ? new Numeral(result) : result;
    }
    if (Array.isArray(value)) return value.map((item, at) => this.renamed(String(at), item, unique));
    if (typeof value !== 'object' || value === null) return value;
    const entries = value instanceof Map ? [...(value as Map<string, unknown>)] : Object.entries(value);
    const items = entries.map(([key, item]) => [key, this.renamed(key, item, unique)] as const);
    return value instanceof Map
      ? new Map(items.map(([key, item]) => [replaceValues(key, unique), item]))
      : Object.fromEntries(items);
  }

  /** What the masks match in a field's value. A mask may name the field along with it. */
  private find(name: string, scalar: Scalar): MaskedSpan[] {
    const [text, quote] = [textOf(scalar), typeof scalar === 'string' ? '"' : ''];
    const lines = splitLines(text);
    const forms = leadsOf(name).map((lead) => (lead.startsWith('"') ? [lead + quote, quote] : [lead, '']));
    let offset = 0;
    return lines.flatMap((line) => {
      const base = (offset += line.length) - line.length;
      const spans = (lines.length > 1 ? [['', '']] : forms).flatMap(([lead = '', tail = '']) =>
        (this.spansIn?.(lead + line + tail) ?? []).map(({ mask, start, end }) => ({
          mask,
          start: base + Math.max(start - lead.length, 0),
          end: base + Math.min(end - lead.length, line.length),
        })),
      );
      return mergeSpans(spans.filter(({ start, end }) => start < end).sort((a, b) => a.start - b.start));
    });
  }
}

function isScalar(value: unknown): value is Scalar {
  return typeof value === 'string' || value instanceof Numeral;
}

function textOf(scalar: Scalar): string {
  return typeof scalar === 'string' ? scalar : scalar.spelling;
}

/** As it stands within printed JSON. */
function spelt(value: string): string {
  return JSON.stringify(textOfValue(value)).slice(1, -1);
}
