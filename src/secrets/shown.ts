import type { SecretValues } from './redactor';
import { findCredentials } from './well-known';
import { credentialsIn, findWrapped, occurrences, secretsIn, type Hidden } from './wrapped';

/* What is only shown gets a label and no placeholder, so that a diff between a value and its placeholder has two sides. */

const LABEL = /‹(?!another )(value of \w+|[\w ]+ (?:token|key))›/g;

interface Origin {
  /** The text with its colour codes, without which a credential can be joined to the word before, and go unknown. */
  raw?: string;
  /** Of the terminal. A row that is as wide may go on in the next. */
  widths?: readonly number[];
  /** The pieces are shown apart, so each that holds some of a credential says so. */
  apart?: boolean;
}

/** Hides credentials and secrets in pieces of one text, in place, wherever the pieces divide them. */
export function hideAcross(
  pieces: readonly { text: string }[],
  secrets: SecretValues,
  { raw = '', widths = [], apart }: Origin = {},
): void {
  const whole = pieces.map(({ text }) => text).join('');
  const wrapped =
    widths.length > 0 ? findWrapped(whole, widths, (text) => findHidden(text, secrets, '')) : [];
  const ranges = [...findHidden(whole, secrets, raw), ...wrapped.flatMap(({ parts }) => parts)];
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
      const continued = Math.max(found.from - start, apart ? 0 : -1) < done;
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

export function hidden(text: string, secrets: SecretValues): string {
  const piece = { text };
  hideAcross([piece], secrets);
  return piece.text;
}

function findHidden(text: string, secrets: SecretValues, raw: string): Hidden[] {
  const inRaw = new Map((raw === text ? [] : findCredentials(raw)).map(({ kind, value }) => [value, kind]));
  return [
    ...secretsIn(text, secrets),
    ...credentialsIn(text),
    ...[...inRaw].flatMap(([value, kind]) => occurrences(text, value, kind)),
  ];
}

/** Lines that differ only in what is hidden would read the same, so the new one says that its value is another. */
export function markOtherValues(removed: readonly string[], added: readonly string[]): string[] {
  const old = new Set(removed);
  return added.map((line) => (old.has(line) ? line.replace(LABEL, '‹another $1›') : line));
}
