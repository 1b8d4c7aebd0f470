import { isDeepStrictEqual } from 'node:util';
import { findNodeAtLocation } from 'jsonc-parser';
import type { Node } from 'jsonc-parser';
import { inputOf, screenChannel, textsIn } from '../session/channels';
import { excerpt } from '../session/display';
import { hasFailed } from '../session/exit';
import { eventsOf } from '../session/fixture';
import type { Fixture } from '../session/fixture';
import { rawText } from '../session/json';
import { describeEmptiness, isEmptySession, wholeScreens } from '../session/terminal';
import { callName, isOutbound, isTraffic, trafficOf } from '../session/traffic';
import type { Message, TrafficEvent } from '../session/traffic';
import { printValue, valueOfNode } from '../session/values';
import type { Value } from '../session/values';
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
    fixture.events.flatMap(({ kind, index }) => (kind === 'other' ? eventKey(fixture, index) : [])),
  ];
  return (
    describeExitChange(before.exit, after.exit) === undefined &&
    (before.exit.runError === undefined) === (after.exit.runError === undefined) &&
    (take.metadata.stdin_closed !== true || old.metadata.stdin_closed === true) &&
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

/** Equal for events that differ only in their time, their layout and how they spell strings. */
export function eventKey(fixture: Fixture, index: number): string {
  const keyOf = (name: string) =>
    valueKey(fixture, findNodeAtLocation(fixture.tree, ['events', index, name]));
  return keyOf('kind') + keyOf('data');
}

/** Equal for fixtures whose peers would answer with the same bytes, and in the same order with requests and input. */
export function answersOf(fixture: Fixture): string {
  if (trafficOf(fixture).length === 0) return '';
  const steps = fixture.events.flatMap((event) => {
    if (!isTraffic(event)) return ['stdin', 'signal', 'resize'].includes(event.kind) ? [event.kind] : [];
    return isOutbound(event) ? [event.data.event] : [printValue(dataOf(fixture, event.index))];
  });
  return steps.join('\n');
}

/** A copy of an event's data, to be edited. */
export function dataOf({ source, tree }: Fixture, index: number): Map<string, Value> {
  const node = findNodeAtLocation(tree, ['events', index, 'data']);
  const data = node && valueOfNode(source.text, node);
  return data instanceof Map ? data : new Map<string, Value>();
}

export function valueKey(fixture: Fixture, node: Node | undefined): string {
  if (!node) return '';
  // A number goes in as it is spelled, since big integers that differ can parse to one double.
  if (!node.children)
    return node.type === 'string' ? JSON.stringify(node.value) : rawText(fixture.source.text, node);
  const parts = node.children.map((child) => valueKey(fixture, child));
  return `${node.type}(${(node.type === 'object' ? parts.sort() : parts).join()})`;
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
