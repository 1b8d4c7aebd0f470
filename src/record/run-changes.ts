import { isDeepStrictEqual } from 'node:util';
import { excerpt } from '../base/display';
import { printValue } from '../base/values';
import { hasSameFiles } from '../compare/files';
import { compareTexts } from '../compare/judge';
import { lineHider } from '../compare/locate';
import type { Rules } from '../compare/rules';
import { endsAlike, screensLike } from '../compare/screens';
import { describeExitChange } from '../compare/shape';
import { inputOf, screenChannel, textsIn } from '../model/channels';
import { hasFailed, recordedExit } from '../model/exit';
import {
  eachStep,
  eventsIn,
  eventsOf,
  firstStep,
  showsSteps,
  stepAt,
  type Fixture,
  type OneStep,
} from '../model/fixture';
import { dataOf, eventKey } from '../model/inputs';
import { recordedRun, recordedStep, type Actual } from '../model/run';
import { describeEmptiness, isEmptySession, wholeScreens } from '../model/terminal';
import { isOutbound, isTraffic, trafficOf, type TrafficEvent } from '../model/traffic';
import { protocolOf } from '../peers/protocols';

/* These compare a fixture that a live run has just produced with the recording that it would replace. */

/** Whether all but the traffic differs only in timing, or in text under masks. */
export function isSameOutsideTraffic(old: Fixture, newRun: Fixture, rules: Rules): boolean {
  const steps = stepPairs(old, newRun);
  const after = steps.map(([was, is]) => {
    const run = recordedStep(is);
    return {
      ...run,
      output: { ...run.output, screens: is.metadata.terminal && screensLike(was, wholeScreens(is), rules) },
    };
  });
  return (
    steps.every(([was, is]) => hasSameShape(was, is, rules)) &&
    compareTexts(recordedRun(old), after, rules).length === 0
  );
}

/** Each step of a recording, with the same step of a new run of it. */
export function stepPairs(old: Fixture, newRun: Fixture): [OneStep, OneStep][] {
  return eachStep(old).map((step, index) => [step, stepAt(newRun, index)]);
}

function hasSameShape(old: OneStep, newRun: OneStep, rules: Rules): boolean {
  const [before, after] = [recordedExit(old), recordedExit(newRun)];
  const inputs = (fixture: Fixture) => [
    eventsOf(fixture, 'stdin').map(inputOf).join(''),
    eventsOf(fixture, 'signal').length,
    eventsOf(fixture, 'resize').map(({ data }) => [data.cols, data.rows]),
    eventsOf(fixture, 'screen').length,
    eventsIn(fixture).flatMap((event) => (event.kind === 'other' ? eventKey(event) : [])),
  ];
  return (
    describeExitChange(before, after) === undefined &&
    (before.runError === undefined) === (after.runError === undefined) &&
    (firstStep(newRun).stdinClosed !== true || firstStep(old).stdinClosed === true) &&
    isDeepStrictEqual(inputs(old), inputs(newRun)) &&
    hasSameFiles(old, newRun, rules.masks) &&
    endsAlike(old, newRun, rules)
  );
}

/** A sign that the live run met a broken system, such as a daemon that is down, and not a changed program. */
export function findLoss(old: Fixture, newRun: Fixture, rules: Rules): string | undefined {
  for (const [index, [was, is]] of stepPairs(old, newRun).entries()) {
    const loss = findLossInStep(was, is, rules);
    if (loss !== undefined) return showsSteps(old) ? `in step ${index + 1}, ${loss}` : loss;
  }
  return undefined;
}

function findLossInStep(old: OneStep, newRun: OneStep, rules: Rules): string | undefined {
  const [before, after] = [recordedStep(old), recordedStep(newRun)];
  if (hasFailed(after.exit)) {
    const change = describeExitChange(before.exit, after.exit);
    if (change) return `it ${change}`;
    // An interrupted run prints what it has come to, and that is not its way of failing.
    const interrupted = after.exit.signal !== undefined && eventsOf(newRun, 'signal').length > 0;
    const changed = interrupted ? [] : compareTexts([withLastScreen(old)], [withLastScreen(newRun)], rules);
    // The error itself may be on stdout, with the same last words on stderr whatever went wrong.
    const error = ['run_error', 'stderr', 'stdout', screenChannel(0)]
      .map((channel) => changed.findLast((hunk) => hunk.channel === channel))
      .find(Boolean);
    if (error) {
      const hide = lineHider([...textsIn(after.output), after.exit.runError ?? '']);
      return `it fails differently: ${excerpt(hide(error.added).join('')) || 'part of its error is gone'}`;
    }
  }
  if (isEmptySession(newRun) && !isEmptySession(old)) return `it is empty: ${describeEmptiness(newRun)}`;
  const lost = findLostTraffic(old, newRun);
  return lost && `it loses the recorded ${lost}`;
}

/** Equal for fixtures whose peers would answer with the same bytes, and in the same order with requests and input. */
export function answersOf(fixture: Fixture): string {
  if (trafficOf(fixture).length === 0) return '';
  const steps = eventsIn(fixture).flatMap((event) => {
    if (!isTraffic(event)) return ['stdin', 'signal', 'resize'].includes(event.kind) ? [event.kind] : [];
    return isOutbound(event) ? [event.data.event] : [printValue(dataOf(event))];
  });
  return steps.join('\n');
}

/** Calls are counted. The messages of a stream are not, since their number depends on the moment. */
function findLostTraffic(old: Fixture, newRun: Fixture): string | undefined {
  const lossOf = ({ kind, data }: TrafficEvent) => protocolOf(kind).lossOf(data);
  const made = new Map<string | undefined, number>();
  for (const each of trafficOf(newRun).map(lossOf)) made.set(each, (made.get(each) ?? 0) + 1);
  for (const event of trafficOf(old)) {
    const each = lossOf(event);
    const left = made.get(each) ?? 0;
    if (each !== undefined && left === 0) return each;
    if (!['send', 'recv'].includes(event.data.event)) made.set(each, left - 1);
  }
  return undefined;
}

/** Two runs may have other numbers of screens, and an error is on the last of each. */
function withLastScreen(fixture: OneStep): Actual {
  const run = recordedStep(fixture);
  return {
    ...run,
    output: { ...run.output, screens: run.output.screens && wholeScreens(fixture).slice(-1) },
  };
}
