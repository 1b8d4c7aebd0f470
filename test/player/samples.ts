import assert from 'node:assert/strict';
import { compareTexts, judge } from '../../src/compare/judge';
import { judgedResult, unstableResult } from '../../src/compare/result';
import type { Rules } from '../../src/compare/rules';
import { parseFixture } from '../../src/formats/json/read';
import { recordedOutput, type Output } from '../../src/model/channels';
import { onlyStep, type Fixture } from '../../src/model/fixture';
import type { Actual } from '../../src/model/run';
import { rowsAt, textOf } from '../../src/player/grid';
import type { Frame, Timeline } from '../../src/player/model';
import { timelineOf } from '../../src/player/timeline';
import { event, fixtureText } from '../support/fixtures';

export const TOKEN = `ghp_${'a1B2'.repeat(9)}`;
export const MARKUP = '</script><img src=x onerror="document.title=1"><!-- & ]]>';

const TOPPINGS = ['basil', 'mushroom', 'olive', 'わさび'];

function menu(chosen: number, timeMs: number) {
  const items = TOPPINGS.map((name, index) =>
    index === chosen ? `\x1b[1;36m❯ ${name}\x1b[0m\n` : `  ${name}\n`,
  );
  const lines = [
    '\x1b[7m Pizza builder \x1b[0m\n',
    '\n',
    ...items,
    '\n',
    '\x1b[2m↑↓ move, enter picks\x1b[0m\n',
  ];
  return event('screen', { lines, cursor: [2 + chosen, 0], alternate: true }, timeMs);
}

export const MENU = fixtureText(
  { format: 1, args: ['/usr/bin/pizza', 'order'], terminal: { cols: 60, rows: 12, styles: true } },
  menu(0, 40),
  event('stdin', { keys: ['down'] }, 900),
  menu(1, 910),
  event('stdin', { text: '\x1b[B\x1bOB' }, 31_000),
  menu(3, 31_010),
  event('resize', { cols: 50, rows: 10 }, 31_500),
  event('stdin', { text: 'x2\r' }, 32_000),
  event('http', { event: 'request', method: 'POST', path: '/orders', json: { topping: 'わさび' } }, 32_010),
  event('http', { event: 'response', status: 201, json: { id: 7 } }, 32_600),
  event(
    'screen',
    { lines: ['\x1b[32m✔\x1b[0m Order 7: two with わさび, in 20 min\n'], cursor: [1, 0] },
    32_610,
  ),
  event('exit', { code: 0 }, 32_620),
);

export function fixtureOf(text: string): Fixture {
  const fixture = parseFixture({ path: '/project/a.session.json', text, bom: false });
  assert.ok(fixture.ok, fixture.ok ? '' : fixture.problems[0].message);
  return fixture.value;
}

export function play(text: string, secrets: Record<string, string> = {}): Timeline {
  return timelineOf(fixtureOf(text), new Map(Object.entries(secrets)));
}

interface Replay extends Partial<Output> {
  code?: number;
  inputMismatch?: Actual['inputMismatch'];
}

/** The timeline after a replay that printed other text, or after two that disagreed. */
export function playFailed(
  text: string,
  first: Replay,
  second?: Replay,
  masks: Rules['masks'] = [],
): Timeline {
  const fixture = fixtureOf(text);
  const actualOf = ({ code = 0, inputMismatch, ...output }: Replay): Actual[] => [
    {
      output: { ...recordedOutput(onlyStep(fixture)), ...output },
      exit: { code },
      inputMismatch,
      reportsRunError: false,
    },
  ];
  const rules: Rules = { masks, instants: false, divergeOn: [], expect: {} };
  const actual = actualOf(first);
  const evidence = { actual, second: second && actualOf(second), rules, inputsDigest: '', settingKey: '' };
  const result = evidence.second
    ? unstableResult(fixture, compareTexts(actual, evidence.second, rules), 'Add a mask.')
    : judgedResult(fixture, judge(fixture, actual, rules));
  return timelineOf(fixture, new Map(), { ...result, evidence });
}

/** Each frame as text, with the words that differ in «». */
export function screensOf(frames: readonly Frame[] = []): string[] {
  return frames.map((_, index) =>
    rowsAt(frames, index)
      .map((row) => textOf(row.map(({ text, marked }) => ({ text: marked ? `«${text}»` : text }))))
      .join('\n'),
  );
}
