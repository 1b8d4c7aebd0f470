import { escapeRegExp } from '../base/patterns';
import { findWordGaps } from '../base/words';
import { maskSpans } from './masks';

/** What changes by the second, though perhaps not between two replays. */
export const CLOCKS = ['timestamp', 'time'].map((name) => ({ name }));
const [ANY_DIGIT, ANY_LETTER] = ['\ufdd0', '\ufdd1'];

interface Guess {
  name: string;
  pattern: string;
}

/** A line of one shorter word is more likely a result than a random name. */
const SHORTEST_RANDOM = 6;

/** A mask applies to every line, so each is tied to the steady word before it, or else to the whole of its line. */
export function masksInPlace(before: string, after: string): Guess[] {
  const anchors = withoutClocks(before);
  let steadyFrom = 0;
  const parts = findWordGaps(before, after).map(({ from, removed, to, added }) => {
    const steady = anchors.slice(steadyFrom, from);
    steadyFrom = from + removed;
    const { start, ...mask } = generalise(before.slice(from, steadyFrom), after.slice(to, to + added));
    return { ...mask, steady: steady + start, lead: (/\S*\s*$/.exec(steady.slice(-40))?.[0] ?? '') + start };
  });
  if (parts.every(({ lead }) => /\p{L}/u.test(lead)))
    return parts.map(({ name, lead, pattern }) => ({
      name,
      pattern: `(?<=${anchor(lead)})${pattern}`,
    }));

  const rest = anchors.slice(steadyFrom);
  const hasSteadyText = /\S/.test(parts.map(({ steady }) => steady).join('') + rest);
  if (hasSteadyText || parts.every(({ name }) => name === 'number')) {
    const line = parts.map(({ steady, pattern }) => anchor(steady) + pattern).join('');
    return [{ name: parts[0]?.name ?? 'word', pattern: `^${line}${anchor(rest)}$` }];
  }
  const isRandom = before.length === after.length && before.length >= SHORTEST_RANDOM;
  return isRandom ? [{ name: 'word', pattern: String.raw`^\S{${before.length}}$` }] : [];
}

/** Of the same length. A pattern that quoted the time would not match tomorrow. */
function withoutClocks(line: string): string {
  return maskSpans(CLOCKS)(line).reduce((text, { start, end }) => {
    const blank = text.slice(start, end).replace(/\d/g, ANY_DIGIT).replace(/[a-z]/gi, ANY_LETTER);
    return text.slice(0, start) + blank + text.slice(end);
  }, line);
}

function anchor(text: string): string {
  return escapeRegExp(text)
    .replace(/\ufdd0+/g, String.raw`\d+`)
    .replace(/\ufdd1+/g, '[A-Za-z]+');
}

/** A pattern for both spellings of a changed phrase, after the `start` that they share, such as a folder. */
function generalise(before: string, after: string): Guess & { start: string } {
  const [first = '', second] = [before, after].map((side) =>
    escapeRegExp(side).replace(/\d+/g, String.raw`\d+`),
  );
  if (first === second) {
    // A name such as "pid=" ties it down as a word before it would.
    const start = /^\D*/.exec(before)?.[0] ?? '';
    return { name: 'number', pattern: first.slice(escapeRegExp(start).length), start };
  }
  let shared = 0;
  while (shared < before.length - 1 && shared < after.length - 1 && before[shared] === after[shared])
    shared++;
  const start = /^\D*[/.=:_-]/.exec(before.slice(0, shared))?.[0] ?? '';
  const words = Math.max(before.split(' ').length, after.split(' ').length);
  return {
    name: 'word',
    pattern: String.raw`\S+${words > 1 ? String.raw`(?: \S+){0,${words - 1}}` : ''}`,
    start,
  };
}
