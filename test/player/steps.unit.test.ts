import assert from 'node:assert/strict';
import { judge } from '../../src/compare/judge';
import { judgedResult } from '../../src/compare/result';
import type { Rules } from '../../src/compare/rules';
import { exportFixture } from '../../src/engine/export/export';
import { readFixture } from '../../src/formats/formats';
import type { Fixture } from '../../src/model/fixture';
import { runWith, type Actual } from '../../src/model/run';
import { printCast } from '../../src/player/export/cast';
import { timelineOf } from '../../src/player/timeline';
import { event, exit, fixtureText, stdout } from '../support/fixtures';
import { screensOf } from './samples';

const STORIES = {
  'a.session.json': fixtureText(
    { format: 2, args: ['notes', 'add'] },
    stdout('added\n'),
    exit({ code: 0 }),
    event('run', { args: ['notes', 'drop'] }),
    exit({ code: 2 }),
    event('run', { args: ['notes', 'list'] }),
    stdout('1 milk\n'),
    exit({ code: 0 }),
  ),
  'a.t': '  $ notes add\n  added\n  $ notes drop\n  [2]\n  $ notes list\n  1 milk\n',
  'a.md': '```console\n$ notes add\nadded\n$ notes drop\n? 2\n$ notes list\n1 milk\n```\n',
};

function fixtureOf(name: string, text: string): Fixture {
  const fixture = readFixture({ path: `/project/${name}`, text, bom: false });
  assert.ok(fixture.ok);
  return fixture.value;
}

function compared(fixture: Fixture, ...steps: [printed: string, code: number][]) {
  const rules: Rules = { masks: [], instants: false, divergeOn: [], expect: {} };
  const actual = steps.map(([printed, code]): Actual => ({
    ...runWith({ stdout: printed }),
    exit: { code },
  }));
  const evidence = { actual, rules, inputsDigest: '', settingKey: '' };
  return timelineOf(fixture, new Map(), {
    ...judgedResult(fixture, judge(fixture, actual, rules)),
    evidence,
  });
}

describe('the timeline of several steps', () => {
  for (const [name, text] of Object.entries(STORIES)) {
    const fixture = () => fixtureOf(name, text);

    it(`shows each command of ${name} and then its output`, () => {
      const timeline = timelineOf(fixture(), new Map());
      assert.equal(
        screensOf(timeline.frames).at(-1),
        '$ notes add\nadded\n$ notes drop\n$ notes list\n1 milk\n',
      );
      assert.deepEqual(
        timeline.actions.map(({ label }) => label),
        ['notes add', 'notes drop', 'exit 2', 'notes list', 'exit 0'],
      );
      const [, , , listing] = timeline.actions;
      assert.match(
        text
          .split('\n')
          .slice((listing?.line ?? 0) - 1)
          .join(''),
        /^(?!.*drop).*list/,
      );
      assert.match(printCast(timeline), /"m","notes list"/);
    });

    it(`shows a change of ${name} in its own step`, () => {
      const { comparison } = compared(fixture(), ['added\n', 0], ['oops\n', 2], ['1 eggs\n', 0]);
      assert.match(
        screensOf(comparison?.frames).at(-1) ?? '',
        /^\$ notes add\nadded\n\$ notes drop\n«oops»\n\$ notes list\n1 «eggs»\n$/,
      );
    });

    it(`shows nothing of the steps of ${name} that a replay did not reach`, () => {
      const { comparison } = compared(fixture(), ['added\n', 1]);
      assert.equal(screensOf(comparison?.frames).at(-1), '$ notes add\nadded\n');
    });
  }

  it('is exported without what any of the commands calls a secret', async () => {
    const value = 'k9Xw2mQ7vR4tZ8';
    const stories = {
      'a.session.json': fixtureText(
        { format: 2, args: ['true'] },
        exit({ code: 0 }),
        event('run', { args: ['app', '--token', value, 'login'] }),
        stdout(`as ${value}\n`),
      ),
      'a.t': `  $ true\n  $ API_TOKEN=${value} app login\n  as ${value}\n`,
    };
    for (const [name, text] of Object.entries(stories))
      for (const format of ['json', 'cast', 'svg'] as const) {
        const request = { format, secrets: new Map(), signal: new AbortController().signal };
        const exported = await exportFixture(fixtureOf(name, text), request);
        assert.ok(exported.ok);
        assert.match(String(exported.value), /login/);
        assert.ok(!exported.value.includes(value), `${name} as ${format}`);
      }
  });
});
