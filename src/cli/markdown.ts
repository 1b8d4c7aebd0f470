import { counted, visible } from '../base/display';

/*
 * Recorded text and file names stand only in code spans and fenced blocks. Nowhere else does GitHub leave an
 * @mention, a #number or an address alone.
 */

/** GitHub drops a step's summary of more than 1 MiB, and some just below that. */
export const SUMMARY_BYTES = 1_000_000;

/** It tells a report from any other file, also for a tool that updates a comment. */
export const MARKER = '<!-- retake report -->';

/** Some parsers count no further in a fence or around a code span. */
const LONG_TICKS = /`{32,}/g;
const MAX_NAMES = 200;
const MAX_TITLE_LENGTH = 500;
/** For the sentence about what was left out. */
const NOTE_BYTES = 400;

export interface Entry {
  /** Our own words. */
  label: string;
  /** Any text. */
  title: string;
  /** Our own words, such as a count of fixtures. */
  size?: string;
  diff?: readonly string[];
  text?: readonly string[];
  names?: readonly string[];
}

export interface MarkdownReport {
  /** Markdown, as `lead` is. */
  heading: string;
  lead: readonly string[];
  /** The most important first. */
  entries: readonly Entry[];
  /** The command that shows all. */
  remedy: string;
}

/** Of at most `room` bytes. Every entry is named before any gets its details, since a rare change is the likeliest bug. */
export function printMarkdown(
  { heading, lead, entries, remedy }: MarkdownReport,
  room = SUMMARY_BYTES,
): string {
  const start = paragraphs([MARKER, `## ${heading}`, ...lead]);
  let left = room - Buffer.byteLength(start) - NOTE_BYTES;
  const take = (text: string) => {
    const fits = Buffer.byteLength(text) <= left;
    if (fits) left -= Buffer.byteLength(text);
    return fits;
  };
  const titles = entries.map(titleOf);
  const firstLeftOut = titles.findIndex((title) => !take(title));
  const named = firstLeftOut === -1 ? entries : entries.slice(0, firstLeftOut);
  const details = named.map(detailsOf).map((text) => (take(text) ? text : undefined));
  const [bare, unnamed] = [
    details.filter((text) => text === undefined).length,
    entries.length - named.length,
  ];
  const losses = [
    bare > 0 && `the details of ${counted(bare, 'change')}`,
    unnamed > 0 && counted(unnamed, 'further change'),
  ].filter(Boolean);
  const note =
    losses.length > 0
      ? [
          `**To fit a job summary, this report leaves out ${losses.join(' and ')}.** ${code(remedy)} shows all.`,
        ]
      : [];
  return (
    start + paragraphs(note) + details.map((text, index) => (titles[index] ?? '') + (text ?? '')).join('')
  );
}

/** Any text, on one line. */
export function code(text: string): string {
  // Parsers differ on a span of nothing but spaces.
  const line = harmless(text)
    .replaceAll('\n', '⏎')
    .replace(/^ +$/, (spaces) => '␠'.repeat(spaces.length));
  const ticks = ticksFor(line, 1);
  // A parser takes one space off each end.
  const padding = /^[ `]|[ `]$/.test(line) ? ' ' : '';
  return line === '' ? '' : ticks + padding + line + padding + ticks;
}

function fenced(language: string, lines: readonly string[] = []): string[] {
  const text = harmless(lines.join('\n'));
  const ticks = ticksFor(text, 3);
  return lines.length === 0 ? [] : [`${ticks}${language}\n${text}\n${ticks}`];
}

function titleOf({ label, title, size }: Entry): string {
  const shown = visible(title);
  const short =
    shown.length > MAX_TITLE_LENGTH ? `${shown.slice(0, MAX_TITLE_LENGTH).toWellFormed()}…` : shown;
  return paragraphs([[`**${label}**`, code(short), size && `(${size})`].filter(Boolean).join(' ')]);
}

function detailsOf({ diff, text, names = [] }: Entry): string {
  const lines = names.slice(0, MAX_NAMES).map((name) => visible(name).replaceAll('\n', '⏎'));
  if (names.length > MAX_NAMES) lines.push(`… and ${names.length - MAX_NAMES} more`);
  const list =
    names.length > 3
      ? [`<details><summary>Files</summary>`, ...fenced('text', lines), '</details>']
      : [lines.map(code).join(', ')].filter(Boolean).map((line) => `In ${line}`);
  return paragraphs([...fenced('text', text), ...fenced('diff', diff), ...list]);
}

function harmless(text: string): string {
  return visible(text).replace(LONG_TICKS, (ticks) => `‹${ticks.length} backticks›`);
}

function ticksFor(text: string, least: number): string {
  return '`'.repeat(
    (text.match(/`+/g) ?? []).reduce((most, ticks) => Math.max(most, ticks.length + 1), least),
  );
}

function paragraphs(texts: readonly string[]): string {
  return texts.map((text) => `${text}\n\n`).join('');
}
