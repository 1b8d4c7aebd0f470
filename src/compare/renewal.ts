import { isDeepStrictEqual } from 'node:util';
import { inputOf, screenChannel, textsIn } from '../session/channels';
import { excerpt } from '../session/display';
import { hasFailed } from '../session/exit';
import { eventsIn, eventsOf, firstStep } from '../session/fixture';
import type { Fixture } from '../session/fixture';
import { dataOf, eventKey } from '../session/inputs';
import { describeEmptiness, isEmptySession, wholeScreens } from '../session/terminal';
import { callName, isOutbound, isTraffic, trafficOf } from '../session/traffic';
import type { Message, TrafficEvent } from '../session/traffic';
import { printValue } from '../session/values';
import { recordedRun } from './actual';
import type { Actual } from './actual';
import { hasSameFiles } from './files';
import { compareReplays } from './judge';
import { lineHider } from './locate';
import type { Rules } from './rules';
import { endsAlike, screensLike } from './screens';
import { describeExitChange } from './shape';

/* A take is a fixture as a live run has just produced it. These compare one with the recording that it would replace. */

/** Whether all but the traffic differs only in timing, or in text under masks. */
export function isSameOutsideTraffic(old: Fixture, take: Fixture, rules: Rules): boolean {
  const [before, after] = [recordedRun(old), recordedRun(take)];
  const screens = take.metadata.terminal && screensLike(old, wholeScreens(take), rules);
  const inputs = (fixture: Fixture) => [
    eventsOf(fixture, 'stdin').map(inputOf).join(''),
    eventsOf(fixture, 'signal').length,
    eventsOf(fixture, 'resize').map(({ data }) => [data.cols, data.rows]),
    eventsOf(fixture, 'screen').length,
    eventsIn(fixture).flatMap((event) => (event.kind === 'other' ? eventKey(event) : [])),
  ];
  return (
    describeExitChange(before.exit, after.exit) === undefined &&
    (before.exit.runError === undefined) === (after.exit.runError === undefined) &&
    (firstStep(take).stdinClosed !== true || firstStep(old).stdinClosed === true) &&
    isDeepStrictEqual(inputs(old), inputs(take)) &&
    hasSameFiles(old, take, rules.masks) &&
    endsAlike(old, take, rules) &&
    compareReplays(before, { ...after, output: { ...after.output, screens } }, rules).length === 0
  );
}

/** A sign that the live run met a broken system, such as a daemon that is down, and not a changed program. */
export function findLoss(old: Fixture, take: Fixture, rules: Rules): string | undefined {
  const [before, after] = [recordedRun(old), recordedRun(take)];
  if (hasFailed(after.exit)) {
    const change = describeExitChange(before.exit, after.exit);
    if (change) return `it ${change}`;
    // An interrupted run prints what it has come to, and that is not its way of failing.
    const interrupted = after.exit.signal !== undefined && eventsOf(take, 'signal').length > 0;
    const changed = interrupted ? [] : compareReplays(withLastScreen(old), withLastScreen(take), rules);
    // The error itself may be on stdout, with the same last words on stderr whatever went wrong.
    const error = ['run_error', 'stderr', 'stdout', screenChannel(0)]
      .map((channel) => changed.findLast((hunk) => hunk.channel === channel))
      .find(Boolean);
    if (error) {
      const hide = lineHider([...textsIn(after.output), after.exit.runError ?? '']);
      return `it fails differently: ${excerpt(hide(error.added).join('')) || 'part of its error is gone'}`;
    }
  }
  if (isEmptySession(take) && !isEmptySession(old)) return `it is empty: ${describeEmptiness(take)}`;
  const lost = findLostTraffic(old, take);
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
function findLostTraffic(old: Fixture, take: Fixture): string | undefined {
  const made = new Map<string | undefined, number>();
  for (const each of trafficOf(take).map(describeStep)) made.set(each, (made.get(each) ?? 0) + 1);
  for (const event of trafficOf(old)) {
    const each = describeStep(event);
    const left = made.get(each) ?? 0;
    if (each !== undefined && left === 0) return each;
    if (!['send', 'recv'].includes(event.data.event)) made.set(each, left - 1);
  }
  return undefined;
}

/** Two runs may have other numbers of screens, and an error is on the last of each. */
function withLastScreen(fixture: Fixture): Actual {
  const run = recordedRun(fixture);
  return {
    ...run,
    output: { ...run.output, screens: run.output.screens && wholeScreens(fixture).slice(-1) },
  };
}

/** "Not found" from a daemon and "unavailable" for want of one are both errors, and the second loses the first. */
function describeStep(event: TrafficEvent): string | undefined {
  if (event.kind === 'grpc') {
    const { event: role, method, status } = event.data;
    return `${role}${role === 'error' && status?.code !== undefined ? ` ${status.code}` : ''} of ${excerpt(method)}`;
  }
  const { event: role, status } = event.data;
  if (role === 'request' || role === 'open')
    return `call ${callName({ kind: event.kind, ...event.data } as Message)}`;
  if (role === 'response') return `response ${Math.floor((status ?? 0) / 100)}xx`;
  return role === 'recv' ? 'frames from the server' : undefined;
}
