import { decodeBytes, encodeBytes } from '../../base/bytes';

/* The lines here have no newline. One that had none when it was printed ends in NO_EOL, as it does in the file. */

export const NO_EOL = ' (no-eol)';
export const ESC = ' (esc)';

const NAMED: Record<string, string> = { '\\': '\\\\', '\t': '\\t', '\r': '\\r' };
const UNNAMED: Record<string, string> = {
  '\\': '\\',
  "'": "'",
  '"': '"',
  a: '\x07',
  b: '\b',
  f: '\f',
  n: '\n',
  r: '\r',
  t: '\t',
  v: '\v',
};

/** What Python does not call printable. A byte that is no UTF-8 is among it, as a lone surrogate. */
const UNPRINTABLE = /(?! )[\p{C}\p{Z}]/u;

/** One character for each byte. */
export function asBytes(text: string): string {
  return /^[ -~]*$/.test(text) ? text : encodeBytes(text).toString('latin1');
}

export function isPrintable(line: string): boolean {
  return !UNPRINTABLE.test(line);
}

/** As cram writes a line: each byte outside printable ASCII is escaped. */
export function inAscii(line: string): string {
  return /^[ -~]*$/.test(line) ? line : escapeBytes(line) + ESC;
}

/** As prysk writes a line: printable UTF-8 stays. */
export function inUtf8(line: string): string {
  if (isPrintable(line)) return line;
  const spell = (character: string) => {
    const code = character.codePointAt(0) ?? 0;
    if (code < 0x100 || !character.isWellFormed()) return NAMED[character] ?? `\\x${hex(code & 0xff, 2)}`;
    return code > 0xffff ? `\\U${hex(code, 8)}` : `\\u${hex(code, 4)}`;
  };
  return line.replace(new RegExp(String.raw`\\|${UNPRINTABLE.source}`, 'gu'), spell) + ESC;
}

/** Without the suffix. */
export function escapeBytes(line: string): string {
  return asBytes(line).replace(/[^ -[\]-~]/g, (byte) => NAMED[byte] ?? escapeByte(byte));
}

export function escapeByte(byte: string): string {
  return `\\x${hex(byte.charCodeAt(0), 2)}`;
}

/** The line that one with ` (esc)` stands for. Any other is as it is. An escape that Python does not know keeps its backslash. */
export function unescaped(line: string): string {
  if (!line.endsWith(ESC)) return line;
  const bytes = asBytes(line.slice(0, -ESC.length)).replace(
    /\\(?:x([\da-fA-F]{2})|([0-7]{1,3})|(.))/gs,
    (whole, byHex?: string, byOctal?: string, letter?: string) =>
      letter === undefined
        ? String.fromCharCode((byHex ? parseInt(byHex, 16) : parseInt(byOctal ?? '', 8)) & 0xff)
        : (UNNAMED[letter] ?? whole),
  );
  return decodeBytes(Buffer.from(bytes, 'latin1'));
}

function hex(code: number, digits: number): string {
  return code.toString(16).padStart(digits, '0');
}
