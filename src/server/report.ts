import { createHash } from 'node:crypto';
import { commandLine, counted, excerpt, lastLines, NO_NEWLINE, visible } from '../base/display';
import { withoutNewline } from '../base/lines';
import { startOf } from '../base/source';
import type { LocatedHunk } from '../compare/locate';
import { namingMasks } from '../compare/masks';
import { hasPictures, type Result, type StepResult } from '../compare/result';
import { describeChannel, describePictureChange, hunksByStep } from '../model/hunks';
import { marksOf } from './marks';
import type { Message, Report } from './protocol';
import { remedyOf, WHY_LOCKED } from './remedy';

/* The editor slows to a crawl under thousands of messages or marks. The diff editor always shows everything. */
const MAX_MESSAGES = 200;
const MAX_MARKS = 1000;
const MAX_MESSAGE_LINES = 2000;
const PRINTED_LINES = 20;

const SET_THE_CLOCK =
  'Only the date changed, to today\'s, so a bless would last for a day. Use "Record again" with the option --clock frozen.';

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
    ...(hasPictures(result) && { hasPictures: true }),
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
  const shown = hunks.map(({ step, channel, line, removed, added, pictures }) => [
    step,
    channel,
    line,
    removed,
    pictures ? added : added.map(steady),
  ]);
  return createHash('sha256')
    .update(JSON.stringify([verdict, shown]))
    .digest('hex')
    .slice(0, 16);
}

function adviceOnDivergence(result: Result): string {
  if (result.locked) return WHY_LOCKED;
  if (result.lacksCall)
    return 'If that is intended, record the fixture again.\nWith no server, "Add New Calls" takes the response from another fixture.';
  if (!result.amendsTo)
    return 'More than text changed, so this cannot be blessed. Fix the program, or record the fixture again.';
  const rest = result.amendsTo === 'changed' ? '\nThe text changed too, and can be blessed after that.' : '';
  return `If that is intended, "Update Recorded Requests" writes the new fields.\nIt needs no live run.${rest}`;
}

function messagesOf(result: Result): Message[] {
  const { path, verdict, reason, hunks, steps = [], place = startOf(path) } = result;
  switch (verdict) {
    case 'passed':
    case 'skipped':
      return [];
    case 'errored': {
      const step = steps.findIndex((each) => each.verdict === 'errored');
      return [{ text: visible(reason), place, ...(step !== -1 && { step }) }];
    }
    case 'diverged': {
      const changed = hunks.filter(({ step = 0 }) => steps[step]?.verdict === 'changed');
      return [...divergenceMessages(result), ...hunkMessages(result, changed)];
    }
    case 'changed':
    case 'unstable': {
      // In the editor a diff's badge hides its text, and here the text is the remedy.
      const ofChange = result.locked ? WHY_LOCKED : result.wantsClock && SET_THE_CLOCK;
      const advice = verdict === 'unstable' ? visible(reason) : ofChange;
      const remedy = advice ? [{ text: advice, place: hunks.length > 0 ? startOf(path) : place }] : [];
      return [...hunkMessages(result, hunks), ...remedy];
    }
  }
}

/** One for each step that diverged. The result's own reason is that of the first. */
function divergenceMessages(result: Result): Message[] {
  const { path, hunks, steps = [] } = result;
  const byStep = hunksByStep(hunks);
  const [first, ...later] = [...steps.keys()].filter((index) => steps[index]?.verdict === 'diverged');
  const message = (
    { reason, detail, place = startOf(path) }: Pick<StepResult, 'reason' | 'detail' | 'place'>,
    step: number | undefined,
  ): Message => {
    const printed = (step === undefined ? hunks : (byStep.get(step) ?? []))
      .filter((hunk) => hunk.channel !== 'run_error' && !hunk.pictures)
      .flatMap((hunk) => hunk.added)
      .join('');
    const paragraphs = [
      reason,
      detail,
      printed && `Newly printed:${lastLines(printed, PRINTED_LINES)}`,
      adviceOnDivergence(result),
    ];
    return { text: visible(paragraphs.filter(Boolean).join('\n\n')), place, step };
  };
  return [
    message(result, first),
    ...later.slice(0, MAX_MESSAGES).map((step) => message(steps[step] ?? {}, step)),
  ];
}

function hunkMessages({ path, verdict, reason, steps }: Result, hunks: readonly LocatedHunk[]): Message[] {
  const at = ({ range, step = 0 }: LocatedHunk) => ({ place: { path, range }, step: steps && step });
  const messages = hunks.slice(0, MAX_MESSAGES).map((hunk): Message =>
    hunk.pictures
      ? {
          text: `${hunk.channel}: ${describePictureChange(hunk.pictures)}. "Show Screenshots" shows where.`,
          ...at(hunk),
        }
      : {
          text: verdict === 'unstable' ? visible(reason) : `${excerpt(describeChannel(hunk))} changed`,
          ...at(hunk),
          diff: { expected: sideOf(hunk, hunk.removed), actual: sideOf(hunk, hunk.added) },
        },
  );
  const next = hunks[MAX_MESSAGES];
  const text = `${counted(hunks.length - MAX_MESSAGES, 'more change')} from here on. "Retake: Show Diff" shows them all.`;
  return next ? [...messages, { text, ...at(next) }] : messages;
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
