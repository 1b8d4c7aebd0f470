import { hideCredentials } from '../secrets/well-known';
import { splitLines } from './lines';
import { inQuotes, needsQuotes } from './shell-words';

/* Controls, lone surrogates (raw bytes), and the invisible characters that can hide or reorder a change. */
const UNSEEN = /[^\P{Cc}\t\n]|[\p{Cs}\u00ad\u200b\u200e\u200f\u2028-\u202e\u2060\u2066-\u2069\ufeff]/gu;
const CONTROL_PICTURES = 0x2400;

export const NO_NEWLINE = '\\ no newline at the end';

/** Makes recorded text harmless to show. Credentials are hidden, and all else is visible: CR is ␍, ESC is ␛, byte FF is ‹FF›. */
export function visible(text: string): string {
  return hideCredentials(text).replace(UNSEEN, (character) => {
    const code = character.charCodeAt(0);
    if (code < 0x20) return String.fromCharCode(CONTROL_PICTURES + code);
    if (code === 0x7f) return '␡';
    const hex = code.toString(16).toUpperCase();
    return code >= 0xdc80 && code <= 0xdcff ? `‹${hex.slice(2)}›` : `‹U+${hex.padStart(4, '0')}›`;
  });
}

/** `text` as one visible line of at most `limit` characters. */
export function excerpt(text: string, limit = 120): string {
  // Hidden before it is cut, since the start of a credential is no longer known for one.
  const start = hideCredentials(text.trimEnd()).slice(0, (limit + 1) * 2);
  const characters = Array.from(visible(start).replaceAll('\n', '⏎'));
  return characters.length > limit ? `${characters.slice(0, limit - 1).join('')}…` : characters.join('');
}

/** The last lines of `text`, indented, to stand under a message. */
export function lastLines(text: string, count: number): string {
  const lines = splitLines(
    hideCredentials(text)
      .slice(-count * 1000)
      .trimEnd(),
  ).slice(-count);
  return lines.map((line) => `\n  ${excerpt(line, 300)}`).join('');
}

/** Arguments as one would type them in a POSIX shell, on one visible line. */
export function commandLine(args: readonly string[]): string {
  const quote = (arg: string) =>
    needsQuotes(arg.replace(/\$\{(?:retake|peer|secret)\.[\w.-]+\}/g, 'x')) ? inQuotes(arg) : arg;
  return visible(args.map(quote).join(' ')).replaceAll('\n', '⏎');
}

export function counted(count: number, noun: string): string {
  return `${count} ${noun}${count === 1 ? '' : 's'}`;
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}
