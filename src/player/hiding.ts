import { offsetsOf, splitLines, withoutNewline } from '../session/channels';
import { findCredentials, spellingsOf } from '../session/credentials';
import { lastAtOrBefore } from '../session/source';
import { textOf, widthOf } from './grid';

/** The values of the config's secrets, by name. */
export type Secrets = ReadonlyMap<string, string>;

interface Hidden {
  from: number;
  to: number;
  label: string;
}

interface Origin {
  /** The text with its colour codes, without which a credential can be joined to the word before, and go unknown. */
  raw?: string;
  /** Of the terminal. A row that is as wide may go on in the next. */
  widths?: readonly number[];
}

/** Hides credentials and secrets in pieces of one text, in place, wherever the pieces divide them. */
export function hideAcross(
  pieces: readonly { text: string }[],
  secrets: Secrets,
  { raw = '', widths = [] }: Origin = {},
): void {
  const whole = textOf(pieces);
  const ranges = [...findHidden(whole, secrets, raw), ...findWrapped(whole, secrets, widths)];
  ranges.sort((a, b) => a.from - b.from || b.to - a.to);
  let next = 0;
  let start = 0;
  for (const piece of pieces) {
    const { text } = piece;
    let shown = '';
    let done = 0;
    for (let found = ranges[next]; found && found.from < start + text.length;) {
      const from = Math.max(found.from - start, done);
      const label = `‹${found.label}›`;
      const continued = found.from < start || found.from - start < done;
      const covered = text.slice(from, Math.max(from, found.to - start));
      shown += text.slice(done, from);
      shown += covered.replace(/[^\n]+/g, (_, offset) => (continued && offset === 0 ? '' : label));
      done = from + covered.length;
      found = found.to - start > text.length ? undefined : ranges[++next];
    }
    piece.text = shown + text.slice(done);
    start += text.length;
  }
}

export function hidden(text: string, secrets: Secrets): string {
  const piece = { text };
  hideAcross([piece], secrets);
  return piece.text;
}

function findHidden(text: string, secrets: Secrets, raw: string): Hidden[] {
  const credentials = findCredentials(text);
  const ranges = credentials.map(({ kind, value, offset }) => ({
    from: offset,
    to: offset + value.length,
    label: kind,
  }));
  const inRaw = raw === text ? [] : findCredentials(raw);
  const labels = new Map(inRaw.map(({ kind, value }) => [value, kind]));
  for (const [name, value] of secrets)
    for (const spelling of spellingsOf(value)) labels.set(spelling, `value of ${name}`);
  for (const [value, label] of labels) {
    for (let from = text.indexOf(value); from !== -1; from = text.indexOf(value, from + value.length))
      ranges.push({ from, to: from + value.length, label });
  }
  return ranges;
}

function findWrapped(text: string, secrets: Secrets, widths: readonly number[]): Hidden[] {
  if (widths.length === 0) return [];
  const lines = splitLines(text);
  const joined = lines.map((line) =>
    widths.includes(widthOf(withoutNewline(line))) ? withoutNewline(line) : line,
  );
  const [starts, joinedStarts] = [offsetsOf(lines), offsetsOf(joined)];
  const inText = (offset: number) => {
    const line = lastAtOrBefore(joinedStarts, offset);
    return offset + (starts[line] ?? 0) - (joinedStarts[line] ?? 0);
  };
  return findHidden(joined.join(''), secrets, '').map(({ from, to, label }) => ({
    from: inText(from),
    to: inText(to - 1) + 1,
    label,
  }));
}
