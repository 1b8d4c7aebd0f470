import { createHash } from 'node:crypto';
import { commandLine, counted, excerpt, lastLines, NO_NEWLINE, visible } from '../base/display';
import { withoutNewline } from '../base/lines';
import { startOf } from '../base/source';
import type { LocatedHunk } from '../compare/locate';
import { namingMasks } from '../compare/masks';
import type { Result } from '../compare/result';
import { describeChannel } from '../model/hunks';
import { marksOf } from './marks';
import type { Message, Report } from './protocol';
import { remedyOf, WHY_LOCKED } from './remedy';

/* The editor slows to a crawl under thousands of messages or marks. The diff editor always shows everything. */
const MAX_MESSAGES = 200;
const MAX_MARKS = 1000;
const MAX_MESSAGE_LINES = 2000;
const PRINTED_LINES = 20;

export function reportOf(result: Result): Report {
  const { path, verdict, durationMs, hunks } = result;
  return {
    path,
    verdict,
    reason: visible(result.reason),
    durationMs,
    ran: result.executable && commandLine([result.executable, ...(result.leadingArgs ?? [])]),
    outputId: outputIdOf(result),
    hasDiff: hasDiff(result),
    remedy: remedyOf(result),
    messages: messagesOf(result),
    warnings: result.warnings?.map(({ message, ...place }) => ({ text: visible(message), place })),
    marks: verdict === 'changed' ? hunks.slice(0, MAX_MARKS).flatMap(marksOf).slice(0, MAX_MARKS) : [],
  };
}

export function hasDiff(result: Result | undefined): boolean {
  return result?.evidence !== undefined && result.verdict !== 'passed';
}

/** It leaves out what masks hide, so two replays that show the same diff have the same id. */
export function outputIdOf({ verdict, hunks, masks = [] }: Result): string {
  const steady = namingMasks(masks);
  const shown = hunks.map(({ step, channel, line, removed, added }) => [
    step,
    channel,
    line,
    removed,
    added.map(steady),
  ]);
  return createHash('sha256')
    .update(JSON.stringify([verdict, shown]))
    .digest('hex')
    .slice(0, 16);
}

function adviceOnDivergence(result: Result): string {
  if (result.locked) return WHY_LOCKED;
  if (!result.amendsTo)
    return 'More than text changed, so this cannot be blessed. Fix the program, or record the fixture again.';
  const rest = result.amendsTo === 'changed' ? '\nThe text changed too, and can be blessed after that.' : '';
  return `If that is intended, "Update Recorded Requests" writes the new fields.\nIt needs no live run.${rest}`;
}

function messagesOf(result: Result): Message[] {
  const { path, verdict, reason, detail, hunks, place = startOf(path) } = result;
  switch (verdict) {
    case 'passed':
    case 'skipped':
      return [];
    case 'errored':
      return [{ text: visible(reason), place }];
    case 'diverged': {
      const printed = hunks
        .filter((hunk) => hunk.channel !== 'run_error')
        .flatMap((hunk) => hunk.added)
        .join('');
      const paragraphs = [
        reason,
        detail,
        printed && `Newly printed:${lastLines(printed, PRINTED_LINES)}`,
        adviceOnDivergence(result),
      ];
      return [{ text: visible(paragraphs.filter(Boolean).join('\n\n')), place }];
    }
    case 'changed':
    case 'unstable': {
      const messages = hunks.slice(0, MAX_MESSAGES).map((hunk): Message => ({
        text: verdict === 'changed' ? `${excerpt(describeChannel(hunk))} changed` : visible(reason),
        place: { path, range: hunk.range },
        diff: { expected: sideOf(hunk, hunk.removed), actual: sideOf(hunk, hunk.added) },
      }));
      const next = hunks[MAX_MESSAGES];
      const text = `${counted(hunks.length - MAX_MESSAGES, 'more change')} from here on. "Retake: Show Diff" shows them all.`;
      // In the editor a diff's badge hides its text, and here the text is the remedy.
      const advice = verdict === 'unstable' ? visible(reason) : result.locked && WHY_LOCKED;
      const remedy = advice ? [{ text: advice, place: hunks.length > 0 ? startOf(path) : place }] : [];
      return [...messages, ...(next ? [{ text, place: { path, range: next.range } }] : []), ...remedy];
    }
  }
}

function sideOf(hunk: LocatedHunk, lines: readonly string[]): string {
  const text = visible(lines.slice(0, MAX_MESSAGE_LINES).join(''));
  if (lines.length > MAX_MESSAGE_LINES)
    return `${text}… and ${counted(lines.length - MAX_MESSAGE_LINES, 'more line')}`;
  const unterminated = (side: readonly string[]) => side.at(-1)?.endsWith('\n') === false;
  const newlineDiffers =
    unterminated(hunk.removed) !== unterminated(hunk.added) && hunk.channel !== 'run_error';
  return newlineDiffers && unterminated(lines) ? `${text}\n${NO_NEWLINE}` : withoutNewline(text);
}
