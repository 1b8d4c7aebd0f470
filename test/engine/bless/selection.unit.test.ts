import assert from 'node:assert/strict';
import fc from 'fast-check';
import { describeChange, groupHunks } from '../../../src/compare/groups';
import { judge } from '../../../src/compare/judge';
import { judgedResult } from '../../../src/compare/result';
import { blessFixture } from '../../../src/engine/bless/edit';
import { selectFrom, type Selection } from '../../../src/engine/bless/selection';
import { readFixture } from '../../../src/formats/formats';
import { recordedOutput } from '../../../src/model/channels';
import { recordedExit } from '../../../src/model/exit';
import { actualOf, masking, rulesOf, type Run } from '../../compare/runs';
import {
  cramFile,
  event,
  exit,
  markdownFile,
  run as nextStep,
  shell,
  shellWith,
  stderr,
  stdout,
  story,
} from '../../support/fixtures';
import { parsed } from '../../support/parsed';

const rules = rulesOf(masking('\\d+ms'));

function groupsOf(text: string, run: Run) {
  const fixture = parsed(text);
  const result = judgedResult(fixture, judge(fixture, actualOf(run), rules));
  assert.notEqual(result.verdict, 'diverged', result.reason);
  return groupHunks([{ ...result, masks: rules.masks }]);
}

function blessed(text: string, run: Run, selection?: Selection): string {
  const [fixture, actual] = [parsed(text), actualOf(run)];
  const blessing = blessFixture(
    fixture,
    selection ? selectFrom(fixture, actual, rules, selection) : actual,
    rules,
  );
  assert.notEqual(blessing.kind, 'refused', JSON.stringify(blessing));
  return blessing.kind === 'edited' ? blessing.source.text : text;
}

/** Blessing `change` gives `partly`, leaves `pending`, and then the rest gives what one whole bless does. */
function check(
  name: string,
  text: string,
  run: Run,
  change: string,
  partly: string,
  pending: string[],
): void {
  it(name, () => {
    const groups = groupsOf(text, run).filter((group) => describeChange(group) === change);
    assert.equal(blessed(text, run, { groups: groups.map((group) => group.id) }), partly);
    assert.deepEqual(groupsOf(partly, run).map(describeChange).sort(), pending);
    assert.equal(blessed(partly, run), blessed(text, run));
  });
}

const printing = (text: string) => shell('x', stdout(text));
const failing = (text: string, error: string) =>
  shellWith({ run_error: error }, 'x', stderr(text), exit({ run_error: error }));

describe('a bless of a selection', () => {
  check(
    'takes every hunk of a group, and keeps masked text',
    printing('old 1\ntook 5ms\nleft\n-\nold 2\n'),
    { stdout: 'new 1\ntook 9ms\nright\n-\nnew 2\n' },
    'old → new',
    printing('new 1\ntook 5ms\nleft\n-\nnew 2\n'),
    ['left → right'],
  );
  const writing = (out: string, file: string) =>
    shell('x', stdout(out), event('file', { path: 'f', lines: [file] }));
  check(
    'tells an output file from stdout',
    writing('left\n', 'old\n'),
    { stdout: 'right\n', files: { f: 'new\n' } },
    'old → new',
    writing('left\n', 'new\n'),
    ['left → right'],
  );

  it('takes one hunk of a group', () => {
    const [text, run] = [printing('old 1\n-\nold 2\n'), { stdout: 'new 1\n-\nnew 2\n' }];
    const groups = groupsOf(text, run).map((group) => group.id);
    const partly = blessed(text, run, { groups, only: { channel: 'stdout', line: 2 } });
    assert.equal(partly, printing('old 1\n-\nnew 2\n'));
    assert.equal(blessed(partly, run, { groups }), blessed(text, run));
  });

  it('takes nothing for a group that the fixture is not in', () => {
    assert.equal(blessed(printing('old\n'), { stdout: 'new\n' }, { groups: ['0'] }), printing('old\n'));
  });

  it('is refused if the run diverged', () => {
    const [fixture, actual] = [parsed(printing('old\n')), actualOf({ stdout: 'new\n', code: 1 })];
    assert.equal(
      blessFixture(fixture, selectFrom(fixture, actual, rules, { groups: [] }), rules).kind,
      'refused',
    );
  });

  for (const [runner, ending] of [
    ['a process', { code: 1 }],
    ['a harness', { harness: true, runError: 'new' }],
  ] as const) {
    describe(`keeps run_error in step with the stderr of ${runner}`, () => {
      const text = failing('left\n-\n[x] old\n', 'old');
      const run = { stderr: 'right\n-\n[x] new\n', ...ending };
      check('when the error is taken', text, run, 'old → new', failing('left\n-\n[x] new\n', 'new'), [
        'left → right',
      ]);
      check('when it is left', text, run, 'left → right', failing('right\n-\n[x] old\n', 'old'), [
        'old → new',
      ]);
    });
  }

  describe('under a harness', () => {
    check(
      'takes an error whose prefix changed too',
      failing('left\n-\n[x] old\n', 'old'),
      { stderr: 'right\n-\nE: new\n', harness: true, runError: 'new' },
      '[x] old → E: new',
      failing('left\n-\nE: new\n', 'new'),
      ['left → right'],
    );
    check(
      'makes up no error from a line that follows it',
      failing('left\n[x] old\n', 'old'),
      { stderr: 'right\n[x] old\nhint\n', harness: true, runError: 'old' },
      '+ hint',
      failing('left\n[x] old\nhint\n', 'old'),
      ['left → right'],
    );
    check(
      'leaves an error that stderr does not show',
      failing('left\n', 'old'),
      { stderr: 'right\n', harness: true, runError: 'new' },
      'left → right',
      failing('right\n', 'old'),
      ['old → new'],
    );
    check(
      'takes one line of a longer error',
      failing('[x] old\n-\nleft\n', 'old\n-\nleft'),
      { stderr: '[x] new\n-\nright\n', harness: true, runError: 'new\n-\nright' },
      'old → new',
      failing('[x] new\n-\nleft\n', 'new\n-\nleft'),
      ['left → right'],
    );
    check(
      'leaves an error of which only an earlier mention is taken',
      failing('log: old\n-\n[x] old\n', 'old'),
      { stderr: 'note: new\n-\n[x] new\n', harness: true, runError: 'new' },
      'log: old → note: new',
      failing('note: new\n-\n[x] old\n', 'old'),
      ['old → new'],
    );
  });

  it('followed by the rest expects the whole output, whatever the lines', () => {
    const output = fc
      .array(fc.constantFrom('a\n', 'b\n', 'a b\n', '\n', 'c'), { maxLength: 8 })
      .map((lines) => lines.join(''));
    fc.assert(
      fc.property(output, output, fc.nat(), (before, after, pick) => {
        const text = failing(`${before}\n[x] old\n`, 'old');
        const run = { stderr: `${after}\n[x] new\n`, code: 1 };
        const groups = groupsOf(text, run);
        const partly = blessed(text, run, { groups: [groups[pick % groups.length]?.id ?? ''] });
        assert.notEqual(partly, text);
        const whole = parsed(blessed(partly, run));
        assert.deepEqual([recordedOutput(whole).stderr, recordedExit(whole).runError], [run.stderr, 'new']);
      }),
    );
  });
});

describe('blessing one hunk of several steps', () => {
  const formats = {
    'a.json': (first: string, second: string) =>
      story('a', stdout(`${first}\n`), nextStep('b'), stdout(`${second}\n`)),
    'a.t': (first: string, second: string) => cramFile('$ a', first, '$ b', second),
    'a.md': (first: string, second: string) => markdownFile('$ a', first, '$ b', second),
  };
  for (const [path, textWith] of Object.entries(formats)) {
    it(`leaves the same change in another step of ${path}`, () => {
      const fixture = readFixture({ path: `/${path}`, text: textWith('old', 'old'), bom: false });
      assert.ok(fixture.ok);
      const actual = [...actualOf({ stdout: 'new\n' }), ...actualOf({ stdout: 'new\n' })];
      const result = judgedResult(fixture.value, judge(fixture.value, actual, rules));
      const groups = groupHunks([{ ...result, masks: rules.masks }]).map(({ id }) => id);
      const selected = selectFrom(fixture.value, actual, rules, { groups, only: result.hunks[1] });
      const blessing = blessFixture(fixture.value, selected, rules);
      assert.equal(blessing.kind === 'edited' && blessing.source.text, textWith('old', 'new'));
    });
  }
});
