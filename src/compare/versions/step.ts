import { printValue, withSortedKeys } from '../../base/values';
import {
  fileChannel,
  inputOf,
  recordedOutput,
  recordedText,
  STREAMS,
  type Channel,
} from '../../model/channels';
import { recordedExit } from '../../model/exit';
import { describeFile, kindOf, recordedShapes } from '../../model/file-shapes';
import {
  eventsIn,
  eventsOf,
  firstStep,
  shownStep,
  storedText,
  type FixtureEvent,
  type OneStep,
} from '../../model/fixture';
import { describeAction, isFlow } from '../../model/flow';
import { dataOf, eventKey, kindNameOf } from '../../model/inputs';
import { describeKeys } from '../../model/keys';
import { describeExit } from '../../model/run-text';
import { TEXT_KEYS } from '../../model/schema';
import { nameOfPicture, screenshotOf } from '../../model/screenshots';
import { terminalWidths } from '../../model/terminal';
import { isTraffic } from '../../model/traffic';
import { compareCalls } from './calls';
import { pairUp, type ChangeKind, type Differ, type Line } from './differ';
import { compareSettings } from './settings';

type Pair = readonly [before: OneStep, after: OneStep];

const VIEWS = ['screen', 'page', 'screenshot'];
/** These are compared as wholes, however the events divide them. */
const GATHERED = ['stdout', 'stderr', 'file', 'exit', 'run'];

export function compareStep(differ: Differ, ...pair: Pair): void {
  const [before, after] = pair;
  const count = differ.found.length;
  compareCommands(differ, pair);
  const exit = `${printExit(before)} → ${printExit(after)}`;
  const allowsMore =
    firstStep(after).anyFailure && !firstStep(before).anyFailure && recordedExit(before).code !== 0;
  differ.compareTexts(
    { kind: allowsMore ? 'weakened' : 'exit', subject: exit, isWhole: true },
    `[${printExit(before)}]\n`,
    `[${printExit(after)}]\n`,
  );
  compareCalls(differ, before, after);
  compareFiles(differ, pair);
  if (!after.metadata.terminal)
    differ.compareTexts(
      { kind: 'input', subject: 'stdin', section: 'stdin' },
      stdinOf(before),
      stdinOf(after),
    );
  compareSequences(differ, pair);
  for (const channel of [...STREAMS, 'run_error'] as const)
    compareText(differ, pair, channel, recordedText(before, channel), recordedText(after, channel));
  // Another change of shape may move events with it.
  if (differ.found.slice(count).every(({ kind }) => kind === 'text'))
    differ.compareTexts(
      { kind: 'input', subject: 'the order of events', isWhole: true },
      orderOf(before),
      orderOf(after),
    );
}

export function commandKey(fixture: OneStep): string {
  const { script, args } = firstStep(fixture);
  return JSON.stringify(script ?? args);
}

export function shownCommand(differ: Differ, fixture: OneStep): string {
  const { script, args } = firstStep(fixture);
  return shownStep(differ.hideIn({ script, args }));
}

function compareCommands(differ: Differ, pair: Pair): void {
  const [before, after] = pair;
  const lineOf = (fixture: OneStep) => [
    { key: commandKey(fixture), shown: `$ ${shownCommand(differ, fixture)}\n` },
  ];
  if (commandKey(before) !== commandKey(after))
    differ.compare(
      { kind: 'command', subject: 'the command line', command: undefined },
      lineOf(before),
      lineOf(after),
    );
  const settingsOf = (fixture: OneStep) => {
    const { env, stdinClosed, skipped } = firstStep(fixture);
    return { env, stdin_closed: stdinClosed, skip: skipped ? true : undefined };
  };
  compareSettings(differ, settingsOf(before), settingsOf(after));
}

function printExit(fixture: OneStep): string {
  const exit = recordedExit(fixture);
  return isFlow(fixture) && (exit.code ?? exit.signal) === undefined ? 'no exit' : describeExit(exit);
}

function stdinOf(fixture: OneStep): string {
  return eventsOf(fixture, 'stdin').map(inputOf).join('');
}

function compareFiles(differ: Differ, pair: Pair): void {
  const [old, now] = [recordedShapes(pair[0]), recordedShapes(pair[1])];
  const [oldTexts, newTexts] = [recordedOutput(pair[0]).files, recordedOutput(pair[1]).files];
  for (const name of new Set([...old.keys(), ...now.keys()])) {
    const [was, is] = [old.get(name), now.get(name)];
    const [before = '', after = ''] = [oldTexts.get(name), newTexts.get(name)];
    const heading = (shape: typeof was) => (shape ? `[${kindOf(shape)} ${describeFile(name, shape)}]\n` : '');
    if (was && is) {
      differ.compareTexts({ kind: 'files', subject: '' }, heading(was), heading(is));
      compareText(differ, pair, fileChannel(name), before, after);
    } else {
      const subject = is ? `a new ${kindOf(is)} ${name}` : `${name} is no longer written`;
      differ.compareTexts(
        { kind: 'files', subject, isWhole: true },
        heading(was) + before,
        heading(is) + after,
      );
    }
  }
}

/** More patterns in a transcript match more. */
function compareText(
  differ: Differ,
  [old, now]: Pair,
  channel: Channel,
  before: string,
  after: string,
): void {
  const count = differ.found.length;
  const widths = channel.startsWith('screen ') ? [...terminalWidths(old), ...terminalWidths(now)] : undefined;
  const ended = (text: string) => (channel === 'run_error' && text !== '' ? `${text}\n` : text);
  const section = channel.replace(/^(screen|page) \d+$/, '$1');
  differ.compareTexts({ kind: 'text', subject: '', section, channel }, ended(before), ended(after), {
    masked: true,
    widths,
  });
  const patterns = (lines: string[]) => lines.filter((line) => now.transcript?.isPattern(line)).length;
  for (const hunk of differ.found.slice(count))
    if (patterns(hunk.added) > patterns(hunk.removed))
      Object.assign(hunk, { kind: 'weakened', subject: 'a new pattern' });
}

/** What is typed and done, and what is in sight in between. */
function compareSequences(differ: Differ, pair: Pair): void {
  const sequenceOf = (fixture: OneStep) =>
    eventsIn(fixture).filter(
      (event) =>
        !isTraffic(event) &&
        !GATHERED.includes(event.kind) &&
        (event.kind !== 'stdin' || fixture.metadata.terminal),
    );
  const isView = (event: FixtureEvent) => VIEWS.includes(event.kind);
  const keyOf = (event: FixtureEvent) => (isView(event) ? event.kind : keyOfEvent(event));
  const pairs = pairUp(sequenceOf(pair[0]), sequenceOf(pair[1]), keyOf, (old, now) => old.kind === now.kind);
  for (const [old, now] of pairs) {
    const event = now ?? old;
    if (!event) continue;
    if (old && now && isView(event)) {
      compareViews(differ, pair, old, now);
    } else if (isView(event)) {
      const [fixture, name] = [now ? pair[1] : pair[0], event.kind];
      const text = differ.linesOf(`[${name}]\n${viewText(fixture, event)}`, {
        widths: fixture.metadata.terminal && terminalWidths(fixture),
      });
      const kind = now ? kindOfEvent(event) : 'weakened';
      const subject = now ? `a new ${name}` : `a ${name} is no longer checked`;
      differ.compare({ kind, subject, isWhole: true }, now ? [] : text, now ? text : []);
    } else {
      const lines = (each?: FixtureEvent): Line[] =>
        each ? [{ key: keyOf(each), shown: `[${describeEvent(each, differ)}]\n` }] : [];
      const [was, is] = [lines(old), lines(now)];
      // A description leaves out some fields, and cuts long ones.
      if (old && now && was[0]?.shown === is[0]?.shown)
        differ.compareTexts(
          { kind: kindOfEvent(event), subject: describeEvent(event, differ) },
          printData(old),
          printData(now),
        );
      else
        differ.compare(
          { kind: event.kind === 'uncaught' && now ? 'weakened' : kindOfEvent(event), subject: '' },
          was,
          is,
        );
    }
  }
}

function compareViews(differ: Differ, pair: Pair, old: FixtureEvent, now: FixtureEvent): void {
  const [before, after] = [viewText(pair[0], old), viewText(pair[1], now)];
  if (now.kind === 'screenshot')
    differ.compareTexts(
      { kind: 'text', subject: 'a screenshot', section: `screenshot ${now.data.file}` },
      before,
      after,
    );
  else compareText(differ, pair, now.kind === 'screen' ? 'screen 1' : 'page 1', before, after);
  // The cursor and what was erased go with the text.
  const apart = [...TEXT_KEYS, 'cursor', 'erased', 'file'];
  const settingsOf = ({ kind, data }: FixtureEvent) =>
    Object.fromEntries(
      Object.entries(data as object).flatMap(([key, value]) =>
        apart.includes(key) ? [] : [[`${kind}.${key}`, value as unknown]],
      ),
    );
  compareSettings(differ, settingsOf(old), settingsOf(now));
}

function viewText(fixture: OneStep, event: FixtureEvent): string {
  return event.kind === 'screenshot' ? nameOfPicture(screenshotOf(fixture, event).png) : storedText(event);
}

/** Equal for the same keys, however they are spelt. */
function keyOfEvent(event: FixtureEvent): string {
  return event.kind === 'stdin' ? JSON.stringify([inputOf(event), event.data.ahead]) : eventKey(event);
}

function kindOfEvent({ kind }: FixtureEvent): ChangeKind {
  return ['action', 'uncaught', 'page', 'screenshot'].includes(kind) ? 'action' : 'input';
}

function describeEvent(event: FixtureEvent, differ: Differ): string {
  if (event.kind === 'action') return describeAction(differ.hideIn(event.data));
  if (event.kind === 'stdin')
    return `stdin ${describeKeys(differ.hide(inputOf(event))).replaceAll('\n', '⏎')}`;
  return `${kindNameOf(event)} ${printValue(differ.hideIn(event.exact ?? dataOf(event)), { spaced: true })}`;
}

function printData(event: FixtureEvent): string {
  return `${printValue(withSortedKeys(dataOf(event)), { indent: '  ' })}\n`;
}

/** A replay gives input, and answers calls, in the recorded order. Output counts only where some input waits for it. */
function orderOf(fixture: OneStep): string {
  const events = eventsIn(fixture);
  const lastInput = events.findLastIndex(
    ({ kind }) => kind === 'signal' || (kind === 'stdin' && fixture.metadata.paced),
  );
  const names = events.flatMap((event, index) => {
    if (event.kind === 'stdout' || event.kind === 'stderr') return index < lastInput ? ['[output]\n'] : [];
    if (GATHERED.includes(event.kind)) return [];
    return `[${isTraffic(event) ? `${event.kind} ${event.data.event}` : kindNameOf(event)}]\n`;
  });
  return names.filter((name, index) => name !== names[index - 1]).join('');
}
