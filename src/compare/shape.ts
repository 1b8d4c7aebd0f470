import { stripVTControlCharacters } from 'node:util';
import { excerpt, lastLines } from '../base/display';
import { groupBy } from '../base/group-by';
import { exactly, type LineKey } from '../base/lines';
import { compilePattern } from '../base/patterns';
import type { Place } from '../base/source';
import { inputOf, STREAMS, type Output } from '../model/channels';
import { hasFailed, placeOfExit, type Exit } from '../model/exit';
import {
  eventAt,
  eventsOf,
  placeInMetadata,
  placeOfEvent,
  stepAt,
  type Fixture,
  type FixtureEvent,
  type OneStep,
} from '../model/fixture';
import { describeKeys } from '../model/keys';
import type { Actual, InputMismatch, TrafficFault } from '../model/run';
import { awaitedText, wholeScreens } from '../model/terminal';
import { ownLines } from '../model/terminal-screens';
import { trafficOf } from '../model/traffic';
import { hideWrapped } from '../secrets/wrapped';
import { usersMatches } from './budget';
import { CRASH_SIGNS } from './crashes';
import { findFileChange } from './files';
import { findFlowDivergence } from './flow-shape';
import { explainReplayError, REPLAY_ERROR } from './harness-errors';
import { lineKey } from './masks';
import type { Rules } from './rules';
import { findTerminalDivergence } from './terminal-shape';

const SCREEN_LINES_SHOWN = 40;

export const SHELL_END_REMEDY = 'No file can expect that. If it is meant, put the command in parentheses.';
const NOT_FOUND_REMEDY =
  'If a program was not found, install it, or name it under "programs" or "path" in the config.';

/** The first difference in shape, at the place in the fixture that it concerns. */
export interface Divergence {
  reason: string;
  place: Place;
  /** A harness's own words, or the fields of a request that differ. */
  detail?: string;
  /** It is a call that the fixture lacks. */
  isNewCall?: true;
}

export function findDivergence(
  fixture: OneStep,
  { output: recorded, exit }: Actual,
  actual: Actual,
  rules: Rules,
): Divergence | undefined {
  const before = allText(fixture, recorded, exit);
  const after = allText(fixture, actual.output, actual.reportsRunError ? actual.exit : exit);

  // A replay error comes first: it is the cause of whatever else changed.
  const replayError = before === after ? -1 : findNewMatch(REPLAY_ERROR, before, after);
  if (replayError !== -1)
    return explainReplayError(fixture, after.slice(replayError).split(SEPARATOR, 1)[0] ?? '');

  if (actual.traffic && !actual.traffic.missing) return trafficDivergence(fixture, actual.traffic);

  const ofFlow = findFlowDivergence(fixture, actual, rules);
  if (ofFlow) return ofFlow;

  if (actual.endsShell)
    return { reason: describeShellEnd(actual.exit), place: placeOfExit(fixture), detail: SHELL_END_REMEDY };
  const { inputMismatch, fitting } = actual;
  const exitChange = inputMismatch?.ended === false ? undefined : describeExitChange(exit, actual.exit);
  const lastScreen = actual.output.screens && wholeScreens(fixture, actual.output.screens).at(-1);
  const hint = fitting && actual.exit.code === 127 ? NOT_FOUND_REMEDY : undefined;
  const detail = lastScreen === undefined ? hint : showScreen(lastScreen);
  const ending = exitChange ?? fitting?.divergence;
  if (ending) return { reason: ending, place: placeOfExit(fixture), ...(detail && { detail }) };

  if (actual.reportsRunError && exit.runError !== undefined && actual.exit.runError === undefined)
    return { reason: 'still fails, but no longer reports an error', place: placeOfExit(fixture) };

  // A step that is to fail may have a wildcard for its stack trace.
  const unchecked = hasFailed(exit) ? undefined : fitting?.unchecked;
  const crash =
    before === after
      ? undefined
      : (findNewCrash(before, after) ?? (unchecked && findNewCrash(before, unchecked)));
  if (crash) return { reason: `now prints ${crash}`, place: placeOfExit(fixture) };

  if (inputMismatch) return inputDivergence(fixture, inputMismatch);

  if (actual.traffic) return trafficDivergence(fixture, actual.traffic);

  const missed = actual.signalsMissed ? eventsOf(fixture, 'signal').at(-actual.signalsMissed) : undefined;
  if (missed) {
    return {
      reason: `now ends by itself, before the recorded signal "${missed.data.signal}"`,
      place: placeOfEvent(fixture, missed),
    };
  }

  const printed = fitting ? allText(fixture, { ...actual.output, stdout: fitting.printed }, exit) : after;
  const forbidden = before === printed ? undefined : findForbidden(before, printed, rules);
  if (forbidden !== undefined)
    return { reason: `now prints "${forbidden}", which "divergeOn" forbids`, place: placeOfExit(fixture) };
  return (
    findFileChange(fixture, actual.output, rules.masks) ??
    brokenExpectation(fixture, [actual], 'absent', rules) ??
    findTerminalDivergence(fixture, actual, rules)
  );
}

export function trafficDivergence(
  fixture: OneStep,
  { reason, detail, ordinal, isNewCall }: TrafficFault,
): Divergence {
  const event = ordinal === undefined ? undefined : trafficOf(fixture)[ordinal];
  return {
    reason,
    detail,
    place: event ? placeOfEvent(fixture, event) : placeOfExit(fixture),
    ...(isNewCall && { isNewCall }),
  };
}

function inputDivergence(fixture: OneStep, inputMismatch: InputMismatch): Divergence {
  const event = inputMismatch.event === undefined ? undefined : eventAt(fixture, inputMismatch.event);
  return {
    reason: describeInputMismatch(inputMismatch, event),
    place: event ? placeOfEvent(fixture, event) : placeOfExit(fixture),
    detail: showScreen(inputMismatch.screen),
  };
}

export function describeInputMismatch(
  { kind, ended }: Pick<InputMismatch, 'kind' | 'ended'>,
  event: FixtureEvent | undefined,
): string {
  if (kind === 'unanswered') return 'now waits for input that the recording does not have';
  if (event?.kind === 'wait')
    return `${ended ? 'ends without showing' : 'never shows'} "${excerpt(awaitedText(event.data))}"`;
  if (event?.kind !== 'stdin') return `now ends by itself, before the recorded ${event?.kind ?? 'input'}`;
  return `${ended ? 'ends without reading' : 'never asks for'} the recorded input "${excerpt(describeKeys(inputOf(event)))}"`;
}

export function showScreen(screen: string): string {
  const lines = lastLines(hideWrapped(stripVTControlCharacters(screen)), SCREEN_LINES_SHOWN);
  return lines === '' ? 'The screen is blank.' : `The screen:${lines}`;
}

export function describeShellEnd({ code, signal }: Exit): string {
  return `the shell ends here (${signal ?? `exit ${code ?? 0}`}), so the transcript does not run to its end`;
}

export function describeExitChange(recorded: Exit, actual: Exit): string | undefined {
  const held =
    hasFailed(recorded) === hasFailed(actual) &&
    recorded.signal === actual.signal &&
    (recorded.code === undefined || actual.code === undefined || recorded.code === actual.code);
  if (held) return undefined;
  const describe = (exit: Exit, [succeed, die, leave, fail]: string[]) => {
    if (!hasFailed(exit)) return succeed;
    if (exit.signal !== undefined) return `${die ?? ''} ${exit.signal}`;
    return exit.code === undefined ? fail : `${leave ?? ''} ${exit.code}`;
  };
  const then = describe(recorded, ['succeeded', 'was ended by', 'exited', 'failed']) ?? '';
  const now = describe(actual, ['succeeds', 'is ended by', 'exits', 'fails']) ?? '';
  return `${then} when recorded, now ${now}${actual.runError === undefined ? '' : `: ${excerpt(actual.runError)}`}`;
}

/** Without colours, and with a carriage return as the start of a line. */
function asSeen(text: string): string {
  return stripVTControlCharacters(text).replace(/\r+\n?/g, '\n');
}

/** A pattern may be about the words, whatever their colour, or about the escape codes themselves. */
const READINGS = [asSeen, exactly];

/** Keeps the channels of a run apart when they are searched as one text. No output contains it. */
const SEPARATOR = '\n\ud800\n';

function allText(fixture: OneStep, output: Output, exit: Exit): string {
  const { stdout, stderr, files, screens = [], pages = [] } = output;
  const views = [...ownLines(fixture, screens), ...pages];
  return [stdout, stderr, exit.runError ?? '', ...files.values(), ...views].join(SEPARATOR);
}

/** The offset in `after` of a match that `before` has no twin for, or -1. */
function findNewMatch(
  pattern: RegExp,
  before: string,
  after: string,
  key: LineKey = exactly,
  matchesIn = (text: string, each: RegExp): Iterable<RegExpExecArray> => text.matchAll(each),
): number {
  let twins: Map<string, string[]> | undefined;
  for (const match of matchesIn(after, pattern)) {
    twins ??= groupBy(
      Array.from(matchesIn(before, pattern), ([text]) => text),
      key,
    );
    if (twins.get(key(match[0]))?.pop() === undefined) return match.index;
  }
  return -1;
}

/** Runtimes colour their traces when told to, which must not hide them. */
export function findNewCrash(before: string, after: string): string | undefined {
  const [plainBefore, plainAfter] = [asSeen(before), asSeen(after)];
  return CRASH_SIGNS.find(({ pattern }) => findNewMatch(pattern, plainBefore, plainAfter) !== -1)?.name;
}

/** The line of a new match of `divergeOn`. */
function findForbidden(before: string, after: string, { divergeOn, masks }: Rules): string | undefined {
  const key = lineKey(masks, false);
  for (const read of divergeOn.length > 0 ? READINGS : []) {
    const [old, now] = [read(before), read(after)];
    for (const pattern of divergeOn) {
      const at = findNewMatch(compilePattern(pattern, 'gm'), old, now, key, usersMatches);
      if (at !== -1) return lineAround(now, at);
    }
  }
  return undefined;
}

function lineAround(text: string, offset: number): string {
  const start = offset === 0 ? 0 : text.lastIndexOf('\n', offset - 1) + 1;
  return excerpt(text.slice(start).split('\n', 1)[0] ?? '');
}

/** What must appear once may do so in any step. */
export function findMiscount(fixture: Fixture, run: readonly Actual[], rules: Rules): Divergence | undefined {
  return brokenExpectation(fixture, run, 'once', rules);
}

function brokenExpectation(
  fixture: Fixture,
  run: readonly Actual[],
  rule: 'absent' | 'once',
  { expect }: Rules,
): Divergence | undefined {
  for (const [index, source] of (expect[rule] ?? []).entries()) {
    const pattern = compilePattern(source, 'gm');
    const countIn = (text: string) =>
      Math.max(...READINGS.map((read) => usersMatches(read(text), pattern).length));
    // What is printed once stays on many screens, so the one that has most of it counts.
    const counts = run.map(({ output }, step) => {
      const views = output.screens ? wholeScreens(stepAt(fixture, step), output.screens) : output.pages;
      return views
        ? Math.max(0, ...views.map(countIn))
        : STREAMS.reduce((sum, stream) => sum + countIn(output[stream]), 0);
    });
    const count = counts.reduce((sum, each) => sum + each, 0);
    if (count === (rule === 'once' ? 1 : 0)) continue;
    const found = ['is not printed', 'is printed'][count] ?? `is printed ${count} times`;
    const reason = `"${excerpt(source)}" must ${rule === 'once' ? 'appear once' : 'be absent'}, and ${found}`;
    return { reason, place: placeInMetadata(fixture, ['expect', rule, index]) };
  }
  return undefined;
}
