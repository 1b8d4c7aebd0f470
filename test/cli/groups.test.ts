import assert from 'node:assert/strict';
import { retake, retakeJson, startRetake } from '../support/cli';
import { shell, stdout } from '../support/fixtures';
import { needsProgram } from '../support/needs';
import { TestProject } from '../support/project';
import { KEYS, startOnTerminal } from '../support/terminal';
import { follow } from './follow';

const TOTAL = '9beb055c86';

function fixtures(label: string, side: string) {
  return {
    'a.session.json': shell('echo Total: 1', stdout(`${label}: 1\n`)),
    'b.session.json': shell('echo Total: 2; echo; echo right', stdout(`${label}: 2\n\n${side}\n`)),
  };
}

const create = () => TestProject.create(fixtures('Amount', 'left'));

function assertHolds(project: TestProject, label: string, side: string): void {
  for (const [name, text] of Object.entries(fixtures(label, side))) assert.equal(project.read(name), text);
}

describe('retake bless --group', () => {
  it('writes only that change, and leaves the rest pending', async () => {
    const project = create();
    const { status, stdout: text } = await retake(project, ['bless', '--group', TOTAL]);
    assert.equal(status, 0);
    assert.match(
      text,
      /^blessed {2}Amount: → Total:[^]*^changed {2}left → right[^]*1 blessed, 1 partly blessed/m,
    );
    assertHolds(project, 'Total', 'left');
    const { groups } = await retakeJson(project, ['run']);
    assert.deepEqual(
      groups.map((group) => group.added),
      ['right'],
    );
  });

  it('takes several, and says in JSON what is left', async () => {
    const project = create();
    const [, other = ''] = (await retakeJson(project, ['run'])).groups.map((group) => group.id);
    const { results } = await retakeJson(create(), ['bless', '--group', other]);
    assert.deepEqual(
      results.map((result) => [result.blessed, 'pending' in result && result.pending]),
      [
        [false, [TOTAL]],
        [true, [TOTAL]],
      ],
    );
    await retake(project, ['bless', '--group', other, '--group', TOTAL]);
    assertHolds(project, 'Total', 'right');
  });

  it('writes nothing if one id is unknown', async () => {
    const project = create();
    const { status, stderr } = await retake(project, ['bless', '--group', TOTAL, '--group', '9beb']);
    assert.equal(status, 2);
    assert.match(stderr, /group id "9beb", so nothing was written/);
    assertHolds(project, 'Amount', 'left');
  });

  it('leaves a diverged fixture that shows the same words', async () => {
    const diverged = shell('echo Total: 3; false', stdout('Amount: 3\n'));
    const project = create().write({ 'c.session.json': diverged });
    assert.equal((await retake(project, ['bless', '--group', TOTAL])).status, 1);
    assert.equal(project.read('c.session.json'), diverged);
    assertHolds(project, 'Total', 'left');
  });
});

describe('retake review', () => {
  for (const [title, input, status, label, side] of [
    ['blesses all that is accepted', 'a\r\naccept', 0, 'Total', 'right'],
    ['leaves what is skipped', 's\n\na\n', 1, 'Amount', 'right'],
    ['keeps the answers before a quit', 'a\nq\na\n', 1, 'Total', 'left'],
    ['accepts nothing at the end of input', '', 1, 'Amount', 'left'],
    ['blesses nothing if a script gives no answer that it knows', 'a\nwhat\na\n', 2, 'Amount', 'left'],
  ] as const) {
    it(title, async () => {
      const project = create();
      assert.equal((await retake(project, ['review'], { input })).status, status);
      assertHolds(project, label, side);
    });
  }

  it('shows every diff of a group when asked, and asks again', async () => {
    const { stdout: text } = await retake(create(), ['review'], { input: 'show-all\nq\n' });
    assert.deepEqual(text.match(/\+Total.*|Change \d of \d/g), [
      '+Total: 1',
      'Change 1 of 2',
      '+Total: 1',
      '+Total: 2',
      'Change 1 of 2',
    ]);
  });

  it('refuses a fixture whose inputs were edited meanwhile, and ends though stdin is open', async () => {
    const project = create();
    const { child, done } = startRetake(project, ['review', 'a.session.json'], { input: null });
    await follow(child)(/Change 1 of 1/);
    const edited = project.replace('a.session.json', 'echo Total', 'echo Sum').read('a.session.json');
    child.stdin.write('a\n');
    const { status, stdout: text } = await done;
    assert.match(text, /Not blessed: the result is stale/);
    assert.deepEqual([status, project.read('a.session.json')], [1, edited]);
  });

  describe('on a terminal', () => {
    before(function () {
      needsProgram(this, 'python3', '--version');
    });

    for (const [title, keys, status, label] of [
      ['asks again after a slip', 'what\rs\r', 1, 'Total'],
      ['blesses nothing after Ctrl-C', KEYS.interrupt, 130, 'Amount'],
    ] as const) {
      it(title, async () => {
        const project = create();
        const terminal = startOnTerminal(project, ['review']);
        await terminal.waitFor('Change 1 of 2');
        terminal.type('a\r');
        await terminal.waitFor('Change 2 of 2');
        terminal.type(keys);
        assert.equal((await terminal.done).status, status);
        assertHolds(project, label, 'left');
      });
    }
  });
});
