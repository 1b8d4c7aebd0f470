import assert from 'node:assert/strict';
import { retake, retakeJson, verdicts } from '../../support/cli';
import { TestProject } from '../../support/project';
import { startOnTerminal } from '../../support/terminal';

const FILE = 'a.session.json';

/** A project whose script has the number of its run in $n. */
const counting = (script: string) =>
  TestProject.create({
    runs: '',
    'count.sh': `runs="$(dirname "$0")/runs"; echo >> "$runs"; n=$(($(wc -l < "$runs")))\n${script}\n`,
  });
const record = (...flags: string[]) => ['record', FILE, ...flags, '--', 'sh', 'count.sh'];
const runsOf = (project: TestProject) => project.read('runs').length;

describe('verifying a recording', () => {
  it('does not happen unasked', async () => {
    const project = counting('echo steady');
    assert.match((await retake(project, record())).stderr, /It has not been replayed\. --verify/);
    assert.equal(runsOf(project), 1);
  });

  it('replays steady output once', async () => {
    const project = counting('echo steady');
    assert.match((await retake(project, record('--verify'))).stderr, /The replay passed/);
    assert.equal(runsOf(project), 2);
  });

  it("sees a clock in a file's name, and proposes a mask that holds", async () => {
    const project = counting(': >"backup-$(date +%Y%m%d-%H%M%S)"');
    const { stderr } = await retake(project, record('--verify', '--output', '*'));
    project.write({ 'retake.jsonc': `{${/"masks": .*/.exec(stderr)?.[0] ?? assert.fail(stderr)}}` });
    assert.deepEqual(verdicts(await retakeJson(project, ['run'])), { [FILE]: 'passed' });
  });

  it('replays varying output once, shows where, and proposes masks that hold', async () => {
    const project = counting('echo steady; echo "took ${n}ms"; echo "job $n" >&2');
    const { status, stderr } = await retake(project, record('--verify'));
    assert.deepEqual([status, runsOf(project)], [0, 2]);
    const line =
      project
        .read(FILE)
        .split('\n')
        .findIndex((each) => each.includes('took 1ms')) + 1;
    assert.ok(
      stderr.includes(`${FILE}:${line}: stdout\n  recorded: took 1ms\n  replayed: took 2ms\n`),
      stderr,
    );
    assert.doesNotMatch(project.read(FILE), /masks/);
    project.write({ 'retake.jsonc': `{${/"masks": .*/.exec(stderr)?.[0] ?? ''}}` });
    assert.deepEqual(verdicts(await retakeJson(project, ['run'])), { [FILE]: 'passed' });
  });

  for (const [script, masks] of [
    ['echo "pid $n started"; echo "pid $n ended"', '[{"preset": "pid", "numbered": true}]'],
    ['echo "took ${n}ms"; echo "limit 30s"', '[{"preset": "duration", "after": "took "}]'],
    [`[ $n = 1 ] && echo '{"a":1,"b":2}' || echo '{"b":2,"a":1}'`, '["json"]'],
  ] as const) {
    it(`proposes no wider masks than ${masks}`, async () => {
      const { stderr } = await retake(counting(script), record('--verify'));
      assert.equal(/"masks": (.*)/.exec(stderr)?.[1], masks);
    });
  }

  for (const [script, says] of [
    ['seq $n', /No mask fits that, since none hides a line that comes and goes/],
    ['echo job $n; seq $n', /would ignore only part of it/],
    ['exit $n', /The replay is diverged/],
  ] as const) {
    it(`says that masks will not settle ${script}`, async () => {
      const { status, stderr } = await retake(counting(script), record('--verify'));
      assert.match(stderr, says);
      assert.equal(status, 0);
    });
  }

  it('is offered on a terminal, and so is adding the masks', async () => {
    const project = counting('echo job $n');
    const terminal = startOnTerminal(project, record());
    await terminal.waitFor(/Replay it once.*\[y\/N\]/);
    terminal.type('y\r');
    await terminal.waitFor('Add them to the fixture?');
    terminal.type('\r');
    assert.deepEqual([(await terminal.done).status, runsOf(project)], [0, 2]);
    assert.match(project.read(FILE), /"job 1\\n"/);
    assert.deepEqual(verdicts(await retakeJson(project, ['run'])), { [FILE]: 'passed' });
  });
});
