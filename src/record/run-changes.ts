import { isDeepStrictEqual } from 'node:util';
import { excerpt } from '../base/display';
import { printValue } from '../base/values';
import { hasSameFiles } from '../compare/files';
import { findEmptyFlow, findNewUncaught } from '../compare/flow-shape';
import { compareTexts } from '../compare/judge';
import { lineHider } from '../compare/locate';
import { lineKey } from '../compare/masks';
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
  type FixtureEvent,
  type OneStep,
} from '../model/fixture';
import { describeDoing, isFlow, repeatsView } from '../model/flow';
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
    isFlow(fixture) && eventsIn(fixture).flatMap((event) => outlineOfFlow(event, rules)),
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

/** What an event of a flow says besides text, pictures and traffic. */
function outlineOfFlow(event: FixtureEvent, { masks }: Rules): string[] {
  if (event.kind === 'page' || event.kind === 'exit') return [event.kind];
  if (event.kind === 'uncaught') return [lineKey(masks, false)(event.data.message)];
  return event.kind === 'action' || event.kind === 'screenshot' ? [eventKey(event)] : [];
}

/** Why a recording shows nothing, if it does. */
export function findEmptiness(fixture: OneStep): string | undefined {
  if (isFlow(fixture)) return findEmptyFlow(fixture);
  return isEmptySession(fixture) ? describeEmptiness(fixture) : undefined;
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
  const emptiness = findEmptiness(newRun);
  if (emptiness !== undefined && findEmptiness(old) === undefined) return `it is empty: ${emptiness}`;
  const thrown = findNewUncaught(
    old,
    eventsOf(newRun, 'uncaught').map(({ data }) => data),
    rules,
  );
  if (thrown) return `it has a new uncaught error: ${excerpt(thrown.message)}`;
  const [had, has] = [effectsOf(old), effectsOf(newRun)];
  const idle = eventsOf(old, 'action').find((_, index) => had[index] && !has[index]);
  if (idle) return `the action ${describeDoing(idle.data)} no longer changes anything`;
  const lost = findLostTraffic(old, newRun);
  return lost && `it loses the recorded ${lost}`;
}

/** For each action of a flow, whether it is recorded to change what is shown. */
function effectsOf(fixture: OneStep): boolean[] {
  const effects: boolean[] = [];
  let acts = false;
  for (const event of eventsIn(fixture)) {
    if (event.kind === 'action') {
      effects.push(event.data.redraws === true);
      acts = event.data.do !== 'wait';
    } else if (acts && (event.kind === 'page' || event.kind === 'screenshot'))
      effects[effects.length - 1] ||= !repeatsView(fixture, event);
  }
  return effects;
}

/** Equal for fixtures whose peers would answer with the same bytes, and in the same order with requests and input. */
export function answersOf(fixture: Fixture): string {
  if (trafficOf(fixture).length === 0) return '';
  const steps = eventsIn(fixture).flatMap((event) => {
    if (!isTraffic(event))
      return ['stdin', 'signal', 'resize', 'action'].includes(event.kind) ? [event.kind] : [];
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
