import { isDeepStrictEqual } from 'node:util';
import { inputOf, recordedOutput } from '../session/channels';
import { excerpt } from '../session/display';
import { hasFailed, recordedExit } from '../session/exit';
import { eventsOf } from '../session/fixture';
import type { Fixture, FixtureEvent } from '../session/fixture';
import type { Actual } from './actual';
import { compareReplays } from './judge';
import type { Rules } from './rules';
import { describeExitChange } from './shape';

/* A take is a fixture as a live run has just produced it. These compare one with the recording that it would replace. */

/** Whether only timing differs, or text under masks. */
export function isSameRun(old: Fixture, take: Fixture, rules: Rules): boolean {
  const [before, after] = [runOf(old), runOf(take)];
  const inputs = (fixture: Fixture) => [
    eventsOf(fixture, 'stdin').map(inputOf).join(''),
    eventsOf(fixture, 'signal').length,
    eventsOf(fixture, 'file')
      .map(({ data }) => data.path)
      .sort(),
    trafficOf(fixture).map(({ data }) => data),
  ];
  return (
    describeExitChange(before.exit, after.exit) === undefined &&
    (before.exit.runError === undefined) === (after.exit.runError === undefined) &&
    isDeepStrictEqual(inputs(old), inputs(take)) &&
    compareReplays(before, after, rules).length === 0
  );
}

/** A sign that the live run met a broken system, such as a daemon that is down, and not a changed program. */
export function findLoss(old: Fixture, take: Fixture, rules: Rules): string | undefined {
  const [before, after] = [runOf(old), runOf(take)];
  if (hasFailed(after.exit)) {
    const change = describeExitChange(before.exit, after.exit);
    if (change) return `it ${change}`;
    // An interrupted run prints what it has come to, and that is not its way of failing.
    const changed = after.exit.signal === undefined ? compareReplays(before, after, rules) : [];
    const errorsGoTo = before.output.stderr + after.output.stderr === '' ? 'stdout' : 'stderr';
    const error = changed.findLast(({ channel }) => channel === errorsGoTo || channel === 'run_error');
    if (error)
      return `it fails differently: ${error.added.length > 0 ? excerpt(error.added.join('')) : 'part of its error is gone'}`;
  }
  const made = new Set(trafficOf(take).map(describeTraffic));
  const lost = trafficOf(old)
    .map(describeTraffic)
    .find((each) => !made.has(each));
  return lost && `it loses the recorded ${lost}`;
}

function runOf(fixture: Fixture): Actual {
  return { output: recordedOutput(fixture), exit: recordedExit(fixture), reportsRunError: true };
}

function trafficOf({ events }: Fixture): FixtureEvent[] {
  return events.filter(({ kind }) => kind === 'grpc' || kind === 'other');
}

function describeTraffic(event: FixtureEvent): string {
  if (event.kind !== 'grpc') return `"${excerpt(event.kind === 'other' ? event.name : event.kind)}" events`;
  const { event: role, method, status } = event.data as typeof event.data & { status?: { code?: number } };
  // "Not found" from a daemon and "unavailable" for want of one are both errors, and the second loses the first.
  return `${role}${role === 'error' && status?.code !== undefined ? ` ${status.code}` : ''} of ${excerpt(method)}`;
}
