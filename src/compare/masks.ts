import { exactly, withoutNewline, type LineKey } from '../base/lines';
import { compilePattern, escapeRegExp } from '../base/patterns';
import { maskOf, type Mask, type MaskEntry } from '../model/mask-schema';
import { presetOf, PRESETS, type PresetName } from '../model/presets';
import { matchingPattern, OutOfTime } from './budget';
import { normaliseInstants } from './instants';

/** What one mask matches in a line. `mask` is its index. */
export interface MaskedSpan {
  mask: number;
  start: number;
  end: number;
}

/* A lone high surrogate is in no output and no fixture, so text cannot imitate a masked span. */
export const FENCE = '\ud800';

/** Undefined for a preset such as `json`, which hides nothing and so has no spans. */
export function patternOf(entry: MaskEntry): string | undefined {
  const mask = maskOf(entry);
  const preset = presetOf(mask);
  const pattern = preset ? PRESETS[preset].pattern : mask.pattern;
  return pattern && mask.after ? `(?<=${escapeRegExp(mask.after)})(?:${pattern})` : pattern;
}

export function hasPreset(masks: readonly Mask[], preset: PresetName): boolean {
  return masks.some((mask) => presetOf(mask) === preset);
}

/** It sees one line, so `json` and the repeats of a numbered mask are beyond it. */
export function lineKey(masks: readonly Mask[], instants: boolean): LineKey {
  const inTime = instants || hasPreset(masks, 'instants') ? normaliseInstants : exactly;
  const finish: LineKey = hasPreset(masks, 'spaces') ? (line) => inTime(line).replace(/ {2,}/g, ' ') : inTime;
  if (masks.length === 0) return finish;
  const spansIn = maskSpans(masks);
  return (line) => finish(replaceSpans(line, mergeSpans(spansIn(line)), ({ mask }) => `${FENCE}${mask};`));
}

const tooSlowToName = new WeakSet<readonly Mask[]>();

/**
 * A line with the name of each mask in place of what it hides. The values of a numbered mask are told
 * apart across the lines that one such function is given. If the masks run too long, lines stay as they are.
 */
export function namingMasks(masks: readonly Mask[]): (line: string) => string {
  const spansIn = maskSpans(masks);
  const numbers = masks.map(() => new Map<string, number>());
  const nameOf = ({ mask }: MaskedSpan, value: string) => {
    const [{ name, preset, numbered } = {}, seen] = [masks[mask], numbers[mask]];
    if (numbered && seen?.has(value) === false) seen.set(value, seen.size + 1);
    const number = seen?.get(value) ?? 1;
    return `‹${name ?? preset ?? 'masked'}${number > 1 ? `#${number}` : ''}›`;
  };
  return (line) => {
    if (tooSlowToName.has(masks)) return line;
    try {
      return replaceSpans(line, mergeSpans(spansIn(line)), nameOf);
    } catch (error) {
      if (!(error instanceof OutOfTime)) throw error;
      tooSlowToName.add(masks);
      return line;
    }
  };
}

/**
 * The spans that each mask matches in a line, by their start. Every mask sees the real text, so they may
 * overlap. It throws `OutOfTime` for a pattern that runs away; put a loop over lines under one budget.
 */
export function maskSpans(entries: readonly MaskEntry[]): (line: string) => MaskedSpan[] {
  const matchers = entries.flatMap((entry, index) => {
    const source = maskOf(entry).anyOrder ? undefined : patternOf(entry);
    return source === undefined ? [] : [{ mask: maskOf(entry), index, pattern: compilePattern(source, 'g') }];
  });
  return (line) => {
    const body = withoutNewline(line);
    return matchers
      .flatMap(({ mask, index, pattern }) => {
        const find = () =>
          Array.from(body.matchAll(pattern), (match) => ({
            mask: index,
            start: match.index,
            end: match.index + match[0].length,
          }));
        return isQuick(mask, body) ? find() : matchingPattern(mask, find);
      })
      .filter((span) => span.end > span.start)
      .sort((a, b) => a.start - b.start || b.end - a.end);
  };
}

/** Spans that overlap count as one, named after the one that starts first. */
export function mergeSpans(spans: readonly MaskedSpan[]): MaskedSpan[] {
  const merged: MaskedSpan[] = [];
  for (const span of spans) {
    const last = merged.at(-1);
    if (last && span.start < last.end) last.end = Math.max(last.end, span.end);
    else merged.push({ ...span });
  }
  return merged;
}

export function replaceSpans<Span extends { start: number; end: number }>(
  line: string,
  spans: readonly Span[],
  standIn: (span: Span, value: string) => string,
): string {
  let [text, done] = ['', 0];
  for (const span of spans) {
    text += line.slice(done, span.start) + standIn(span, line.slice(span.start, span.end));
    done = span.end;
  }
  return text + line.slice(done);
}

/** Whether a mask's pattern is found in a line, whether or not it hides anything. */
export function lineTest(entry: MaskEntry): (line: string) => boolean {
  const [mask, pattern] = [maskOf(entry), compilePattern(patternOf(entry) ?? '(?!)', '')];
  return (line) => {
    const body = withoutNewline(line);
    return isQuick(mask, body) ? pattern.test(body) : matchingPattern(mask, () => pattern.test(body));
  };
}

const SHORT_LINE = 1000;

/** A budget starts a thread, which costs more than a match that has no room to backtrack. No preset has any. */
function isQuick({ pattern }: Mask, line: string): boolean {
  if (pattern === undefined) return true;
  return line.length <= SHORT_LINE && !/\(|[*+?{].*[*+?{]/s.test(pattern);
}
