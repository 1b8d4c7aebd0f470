import assert from 'node:assert/strict';
import { resultFor, retake, retakeJson, verdicts } from '../support/cli';
import { shell, shellWith, stdout } from '../support/fixtures';
import { TestProject } from '../support/project';

const A = 'a.session.json';
const RUNAWAY = '{\n"masks": [\n"uuid",\n{"pattern": "(a+)+$"}]}';
const LONG = `${'a'.repeat(60)}!`;

describe('masks on the command line', () => {
  it('names the mask that makes an unstable fixture pass', async () => {
    const project = TestProject.create({ [A]: shell('echo pid $$', stdout('pid 0\n')) });
    const { verdict, reason } = resultFor(await retakeJson(project, ['run']), A);
    const masks = /"masks": .*/.exec(reason)?.[0] ?? '';
    assert.deepEqual([verdict, masks], ['unstable', '"masks": ["pid"]']);
    project.write({ 'retake.jsonc': `{${masks}}` });
    assert.deepEqual(verdicts(await retakeJson(project, ['run'])), { [A]: 'passed' });
  });

  it('warns against blessing a time, where nothing else changed', async () => {
    const printing = (recorded: string) => shell('echo up at 2026-03-04 05:06:07', stdout(recorded));
    const project = TestProject.create({
      [A]: printing('up at 2025-01-01 00:00:00\n'),
      'b.session.json': printing('down at 2025-01-01 00:00:00\n'),
    });
    assert.doesNotMatch((await retake(project, ['run', A])).stdout, /retake bless/);
    const [, masks = ''] =
      /^In 1 fixture only a time changed.*("masks": .*)/m.exec((await retake(project, ['run'])).stdout) ?? [];
    assert.equal(masks, '"masks": ["timestamp"]');
    project.write({ 'retake.jsonc': `{${masks}}` });
    const after = (await retake(project, ['run'])).stdout;
    assert.match(after, /1 passed, 1 changed/);
    assert.doesNotMatch(after, /only a time/);
  });

  it('blesses a line with a numbered value, and then passes', async () => {
    const masks = [{ preset: 'pid', numbered: true }];
    const saying = (word: string) =>
      shellWith({ masks }, 'echo pid $$; echo new pid $$', stdout(`pid 0\n${word} pid 0\n`));
    const project = TestProject.create({ [A]: saying('old') });
    await retakeJson(project, ['bless']);
    assert.equal(project.read(A), saying('new'));
    assert.deepEqual(verdicts(await retakeJson(project, ['run'])), { [A]: 'passed' });
  });

  it('points at a runaway mask, in a check and in a run, and gives it the whole budget once', async () => {
    const affected = (line: string) => shell('echo b', stdout(`${line}\n`));
    const project = TestProject.create({
      'retake.jsonc': RUNAWAY,
      [A]: affected(LONG),
      'b.session.json': affected(`b${LONG}`),
      'c.session.json': shell('echo baa', stdout('ba\n')),
    });
    const [check, run] = await Promise.all([
      retakeJson(project, ['check']),
      retakeJson(project, ['run', '--jobs', '1']),
    ]);
    const slow = check.problems.filter(({ message }) => message.includes('takes too long'));
    assert.deepEqual(
      slow.map(({ file, line }) => [file, line]),
      [['retake.jsonc', 4]],
    );
    assert.deepEqual(
      run.results.map(({ verdict, reason }) => [
        verdict,
        /^retake\.jsonc:4: .* took over (\S+) s/.exec(reason)?.[1],
      ]),
      [
        ['errored', '10'],
        ['errored', '0.25'],
        ['passed', undefined],
      ],
    );
  });
});
