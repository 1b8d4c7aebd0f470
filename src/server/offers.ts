import {
  CodeActionKind,
  type CodeAction,
  type CodeLens,
  type Command,
  type Range,
} from 'vscode-languageserver/node';
import { excerpt } from '../base/display';
import { startOf } from '../base/source';
import { changesOf } from '../compare/groups';
import { hasPictures, type Result } from '../compare/result';
import { uriOf } from './buffers';
import { ADD_CALLS_COMMAND, AMEND_COMMAND, COMMANDS, type Choice } from './protocol';
import { remedyOf } from './remedy';
import { hasDiff } from './report';

const MAX_LABEL = 80;
/** A lens shows `title`, and a quick fix `action`. */
const OFFERS = {
  replay: { command: COMMANDS.replay, title: 'Replay', action: 'Replay this fixture' },
  debug: { command: COMMANDS.debug, title: 'Debug', action: 'Debug' },
  amend: { command: AMEND_COMMAND, title: 'Update Recorded Requests', action: 'Update Recorded Requests' },
  addCalls: { command: ADD_CALLS_COMMAND, title: 'Add New Calls', action: 'Add New Calls' },
  recordAgain: { command: COMMANDS.recordAgain, title: 'Record again', action: 'Record again' },
  addStep: { command: COMMANDS.addStep, title: 'Add a Step', action: 'Add a Step' },
  bless: { command: COMMANDS.bless, title: 'Bless', action: 'Bless the new text of this fixture' },
  showDiff: { command: COMMANDS.showDiff, title: 'Show Diff', action: 'Show the diff of this fixture' },
  showPictures: {
    command: COMMANDS.play,
    title: 'Show Screenshots',
    action: 'Show the screenshots that differ',
  },
  play: { command: COMMANDS.play, title: 'Play', action: 'Play' },
};
type Offer = keyof typeof OFFERS;

const LOCKED_LABEL = { title: 'Locked: written by hand, so never blessed or recorded again', command: '' };

function commandOf(offer: Offer, path: string): Command {
  const { title, command } = OFFERS[offer];
  return { title, command, arguments: [uriOf(path)] };
}

/** What can be done about a result, the best first. */
function offersFor(result: Result | undefined): Offer[] {
  const remedy = remedyOf(result);
  return [
    ...(remedy && remedy !== 'locked' ? [remedy] : []),
    ...(remedy === 'amend' ? ['recordAgain' as const] : []),
    ...(result?.lacksCall ? ['addCalls' as const] : []),
    ...(hasDiff(result) ? [hasPictures(result) ? ('showPictures' as const) : ('showDiff' as const)] : []),
  ];
}

/** To bless what varies would not last. */
export function wantsMask(result: Result | undefined): boolean {
  return result?.verdict === 'changed'
    ? result.clockMask !== undefined || result.wantsClock === true
    : result?.verdict === 'unstable';
}

export function codeLenses(
  path: string,
  result: Result | undefined,
  { locked, isFlow, runsProgram }: { locked: boolean; isFlow: boolean; runsProgram: boolean },
): CodeLens[] {
  const top = startOf(path).range;
  const { start } = result?.place?.path === path ? result.place.range : top;
  // VS Code drops a test's inline message as soon as any other test runs, and this stays.
  const verdict = result && ['diverged', 'unstable'].includes(result.verdict) ? [verdictLabel(result)] : [];
  const offers: Offer[] = locked ? ['replay', 'play'] : ['replay', 'recordAgain', 'play'];
  if (runsProgram) offers.splice(1, 0, 'debug');
  if (runsProgram && !locked && !isFlow) offers.push('addStep');
  const always = [...offers.map((offer) => commandOf(offer, path)), ...(locked ? [LOCKED_LABEL] : [])];
  const remedies = offersFor(result).map((offer) => commandOf(offer, path));
  return [
    ...always.map((command) => ({ range: top, command })),
    ...[...verdict, ...remedies].map((command) => ({ range: { start, end: start }, command })),
  ];
}

function verdictLabel({ verdict, reason }: Result): Command {
  // The remedy that follows is the quick fix, and would push the next lens out of sight.
  const finding = verdict === 'unstable' ? reason.replace(/(?<= two replays)\. .*/s, '') : reason;
  // A lens would draw "$(name)" as an icon.
  return { title: `${verdict}: ${excerpt(finding, MAX_LABEL)}`.replaceAll('$(', '\\$('), command: '' };
}

/** Whether a message of the result stands at `at`. An unstable one has its remedy on the first line. */
export function isAbout({ path, verdict, hunks, place, steps = [] }: Result, at: Range): boolean {
  const own = place?.path === path ? place : startOf(path);
  const diverged = steps.flatMap((step) => (step.place?.path === path ? step.place : []));
  return [...hunks, own, ...diverged, ...(verdict === 'unstable' ? [startOf(path)] : [])].some(({ range }) =>
    overlap(range, at),
  );
}

export function codeActions(path: string, result: Result | undefined, at: Range): CodeAction[] {
  if (!result || !isAbout(result, at)) return [];
  return offersFor(result).map((offer) => ({
    title:
      offer === 'bless' && hasPictures(result)
        ? 'Bless the new screenshots of this fixture'
        : OFFERS[offer].action,
    kind: CodeActionKind.QuickFix,
    isPreferred: offer === remedyOf(result) && !wantsMask(result),
    command: commandOf(offer, path),
  }));
}

/** Bless for less than the whole fixture, or for the same change everywhere. */
export function partialBlessActions(
  result: Result | undefined,
  at: Range,
  all: () => Result[],
): CodeAction[] {
  if (!result || remedyOf(result) !== 'bless') return [];
  const changes = changesOf(result);
  const found = [...changes].find(([{ range }]) => overlap(range, at));
  if (!found) return [];
  const [{ step, channel, line, pictures }, { id }] = found;
  const sharing = all().filter(
    (other) =>
      remedyOf(other) === 'bless' && [...changesOf(other).values()].some((change) => change.id === id),
  );
  const action = (title: string, choice: Choice): CodeAction => ({
    title,
    kind: CodeActionKind.QuickFix,
    command: { title, command: COMMANDS.bless, arguments: [choice] },
  });
  return [
    ...(changes.size > 1
      ? [
          action(`Bless only this ${pictures ? 'screenshot' : 'hunk'}`, {
            paths: [result.path],
            selection: { groups: [id], only: { step, channel, line } },
          }),
        ]
      : []),
    ...(sharing.length > 1
      ? [
          action(`Bless this change in all ${sharing.length} fixtures`, {
            paths: sharing.map(({ path }) => path),
            selection: { groups: [id] },
          }),
        ]
      : []),
  ];
}

export function replayAction(path: string): CodeAction {
  return { title: OFFERS.replay.action, command: commandOf('replay', path) };
}

function overlap(first: Range, second: Range): boolean {
  return first.start.line <= second.end.line && second.start.line <= first.end.line;
}
