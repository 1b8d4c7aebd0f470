import { splitLines, withoutNewline, type LineKey } from '../../base/lines';
import { escapeRegExp } from '../../base/patterns';

import type { Actual } from '../../model/run';
import { ANY_NUMBER, ANY_TEXT, ANY_WORD } from '../../model/transcript';
import { fitLines, wildcardPattern } from '../transcript/patterns';
import type { ExpectedLine, FittedStep, Status } from '../transcript/syntax';
import {
  asBytes,
  ESC,
  escapeByte,
  escapeBytes,
  inAscii,
  inUtf8,
  isPrintable,
  NO_EOL,
  unescaped,
} from './escapes';
import { spellingsOfFolders } from './folders';
import type { Options } from './options';
import { pythonPattern } from './python-pattern';

const [RE, GLOB] = [' (re)', ' (glob)'];
const COMMAND_SIGN = /^[$>](?= )/;
const WHOLE_LINES = new Map([
  [ANY_NUMBER, String.raw`\d+`],
  [ANY_WORD, String.raw`\S+`],
]);

const NO_STATUSES = ['[0]', '[256]', '[a]'];

export const STATUS = /^\[([1-9]\d{0,2})\]$/;

/** An expected line, which can also be asked about the line as the shell printed it. */
export interface CramLine extends ExpectedLine {
  /** `line` has no newline, and ends in ` (no-eol)` if it had none. */
  takes(line: string): boolean;
}

/** `spelt` is what follows the indent. */
export function readLine(
  spelt: string,
  isLast: boolean,
  options: Options,
): Pick<CramLine, 'text' | 'followed' | 'takes' | 'fault'> {
  const meant = unescaped(spelt);
  const pattern = patternIn(spelt, ' '.repeat(options.indent));
  const [fault, matches] =
    typeof pattern === 'string'
      ? [`this pattern ${pattern}. Write it more simply, or as a (glob).`, undefined]
      : [undefined, pattern];

  // A line that only prysk could pass is prysk's.
  const isPrysks =
    options.tool === 'prysk' || (options.tool === undefined && /\$TMPDIR|[^\0-\x7f]|\\[uU]/.test(spelt));
  const spellings = [
    ...(options.tool !== 'prysk' || options.escape7bit ? [inAscii] : []),
    ...(isPrysks && !options.escape7bit ? [inUtf8] : []),
  ];
  const isLiterally = (printed: string) =>
    printed === spelt || printed === meant || unescaped(printed) === meant;
  const takes = (line: string) =>
    spellings
      .map((spell) => spell(line))
      .some((printed) => isLiterally(printed) || matches?.(asBytes(printed)));

  // cram ends a line at a carriage return too, and prysk spells some characters in a way of its own.
  const isPossible =
    !/\n|\r(?!$| \(no-eol\)$)/.test(meant) && spellings.some((spell) => isLiterally(spell(meant)));
  const plain = isPossible ? meant : inAscii(spelt);
  const text =
    isLast && plain.endsWith(NO_EOL) && plain !== NO_EOL ? plain.slice(0, -NO_EOL.length) : `${plain}\n`;
  return { text, followed: `${plain}\n`, takes, fault };
}

function patternIn(spelt: string, margin: string): ((bytes: string) => boolean) | string | undefined {
  if (spelt.endsWith(RE)) {
    // cram leaves the indent on the pattern and on the line.
    if (spelt.startsWith('^'))
      return 'starts with "^", which never matches, since cram puts the indent before it';
    const pattern = pythonPattern(margin + asBytes(spelt.slice(0, -RE.length)));
    return typeof pattern === 'string' ? pattern : (bytes) => pattern(margin + bytes);
  }
  if (!spelt.endsWith(GLOB)) return undefined;
  const parts = [''];
  for (const [token] of asBytes(spelt.slice(0, -GLOB.length)).matchAll(/\\[*?\\]|./gs)) {
    if (token === '*') parts.push('');
    else parts.push((parts.pop() ?? '') + (token === '?' ? '.' : escapeRegExp(token.slice(-1))));
  }
  const pattern = wildcardPattern(parts);
  return (bytes) => pattern.test(bytes);
}

export function isPattern(line: string): boolean {
  return [RE, GLOB].some((ending) => withoutNewline(line).endsWith(ending));
}

export function mayRunLong({ written }: ExpectedLine): boolean {
  return written.endsWith(RE);
}

/** As cram compares a step's output and status with what the file says. */
export function fitOutput(
  lines: readonly CramLine[],
  status: Status,
  actual: Actual,
  key: LineKey,
  testName: string,
  options: Options,
): FittedStep {
  const { output, folders } = actual;
  const real = new Map<string, string>();
  const printed = splitLines(output.stdout).flatMap((line) => {
    const [pieces, asPrinted] = [
      piecesOf(line, options),
      piecesOf(folders?.lines.get(withoutNewline(line)) ?? '', options),
    ];
    const ending = line.endsWith('\n') ? '\n' : '';
    for (const [index, piece] of pieces.entries()) {
      const other = asPrinted[index];
      if (other !== undefined && piece.includes('${retake.'))
        real.set(piece, index === pieces.length - 1 ? other + ending : other);
    }
    return pieces;
  });
  // The last line may say in its own words that it has no newline.
  const last = printed.at(-1);
  if (last?.endsWith(`${NO_EOL}\n`) && last !== `${NO_EOL}\n`)
    printed.splice(-1, 1, last.slice(0, -NO_EOL.length - 1));

  const isTaken = (line: string, by: Pick<CramLine, 'takes'>) => {
    const [asPrinted, temp] = [inCramTerms(real.get(line) ?? line), folders?.temp];
    if (temp === undefined || options.tool === 'cram') return by.takes(asPrinted);
    return by.takes(asPrinted.replaceAll(temp, () => '$TMPDIR')) || (!options.tool && by.takes(asPrinted));
  };
  const expected = lines.map((each) => ({
    text: each.text,
    followed: each.followed,
    matches: (line: string) => isTaken(line, each),
  }));
  const rewrite = (line: string) => {
    const spellings = real.has(line) ? spellingsOfFolders(line, testName, options) : [];
    const holds = (each: string) => isTaken(line, readLine(spellLine(each, false, options), false, options));
    return spellings.find(holds) ?? spellings.at(-1) ?? line;
  };
  const fit = (some: readonly string[]) => fitLines(expected, some, key, rewrite);

  // To cram a status is a line like any other, so a last line such as "[1]" may be either.
  const { code = 0 } = actual.exit;
  if (code === 0 && status.code !== undefined && printed.at(-1) === `[${status.code}]\n`)
    return { ...fit(printed.slice(0, -1)), exit: { code: status.code } };
  const pattern = status.code === undefined ? statusPatternIn(lines) : undefined;
  if (pattern && code !== 0 && pattern.takes(`[${code}]`)) {
    const withStatus = fit([...printed.map(asWholeLine), `[${code}]\n`]);
    // Where other text differs too, a pattern that takes more than statuses may have been meant for output.
    if (withStatus.fits || !NO_STATUSES.some((line) => pattern.takes(line)))
      return { ...withStatus, exit: { code: 0 } };
  }
  const fitted = { ...fit(printed), exit: actual.exit };
  return pattern && code === 0 && !fitted.text.endsWith(pattern.text)
    ? { ...fitted, divergence: 'succeeds, where its last line is a pattern for the status of a failure' }
    : fitted;
}

/** The last line, if it is a pattern in brackets that takes a status. */
function statusPatternIn(lines: readonly CramLine[]): CramLine | undefined {
  const last = lines.at(-1);
  if (!last || !/^\\?\[.*\] \((?:re|glob)\)\n$/.test(last.text)) return undefined;
  return Array.from({ length: 255 }, (_, at) => `[${at + 1}]`).some((line) => last.takes(line))
    ? last
    : undefined;
}

/** cram ends a line at a carriage return that no newline follows, and notes that it has none. */
function piecesOf(line: string, { dos2unix }: Options): string[] {
  const text = dos2unix ? line.replace(/\r\n$/, '\n') : line;
  if (!text.includes('\r')) return text === '' ? [] : [text];
  return splitLines(text.replace(/\r(?!\n|$| \(no-eol\)\n)/g, `\r${NO_EOL}\n`));
}

function inCramTerms(line: string): string {
  return line.endsWith('\n') ? line.slice(0, -1) : line + NO_EOL;
}

function asWholeLine(line: string): string {
  return `${inCramTerms(line)}\n`;
}

/** What follows the indent. With `keepsUtf8`, printable text is not escaped, which both tools accept. */
export function spellLine(text: string, keepsUtf8: boolean, options: Options): string {
  const line = inCramTerms(text);
  const asTool = options.tool === 'prysk' && !options.escape7bit ? inUtf8 : inAscii;
  const whole = WHOLE_LINES.get(withoutNewline(text));
  if (whole !== undefined) return whole + (text.endsWith('\n') ? '' : escapeRegExp(NO_EOL)) + RE;
  if (line.includes(ANY_TEXT)) {
    const glob = asTool(line)
      .replace(/[*?\\]/g, '\\$&')
      .replaceAll(ANY_TEXT, '*');
    return glob.replace(COMMAND_SIGN, '?') + GLOB;
  }
  const spelt = keepsUtf8 && isPrintable(line) ? line : asTool(line);
  if (spelt !== line) return spelt.replace(COMMAND_SIGN, escapeByte);
  const isSyntax = COMMAND_SIGN.test(line) || [RE, GLOB, ESC].some((suffix) => line.endsWith(suffix));
  return isSyntax ? asLiteral(line) : line;
}

/** A line that would be read as a command, a pattern or a status. */
export function asLiteral(line: string): string {
  return escapeBytes(line).replace(COMMAND_SIGN, escapeByte) + ESC;
}
