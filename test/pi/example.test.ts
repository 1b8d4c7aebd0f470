import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { withLibrary } from '../support/built-library';
import { resultFor, retakeJson, UNSET } from '../support/cli';
import { TestProject } from '../support/project';
import { needsPi, startPi, text, timeoutMs, toolCall } from './support';

function runTests(project: TestProject): { passed: string[]; failed: string[]; output: string } {
  const { stdout, stderr } = spawnSync(process.execPath, ['--test-reporter=tap', 'todo.test.mjs'], {
    cwd: withLibrary(project).root,
    env: { ...process.env, ...UNSET },
    encoding: 'utf8',
    timeout: 100_000,
  });
  const names = (pattern: RegExp) => Array.from(stdout.matchAll(pattern), ([, name = '']) => name);
  return {
    passed: names(/^ +ok \d+ - (.*)/gm),
    failed: names(/^ +not ok \d+ - (.*)/gm),
    output: stdout + stderr,
  };
}

describe('the example of a Pi extension', () => {
  beforeEach(function () {
    needsPi(this);
  });

  it('passes its tests', () => {
    const { passed, failed, output } = runTests(TestProject.copyOfExample('pi-extension'));
    assert.deepEqual([passed.length, failed], [7, []], output);
  });

  it('fails just the tests of what is broken', () => {
    const project = TestProject.copyOfExample('pi-extension')
      .replace('todo.mjs', 'item !== finished', 'item === finished')
      .replace('todo.mjs', 'items.includes(item)', 'false')
      .replace('todo.mjs', "items.join(', ')", "items.joined(', ')");
    const { failed, output } = runTests(project);
    assert.deepEqual(
      failed,
      [
        'asks which item is done',
        'does not let the model add an item twice',
        'reminds the model of the list',
      ],
      output,
    );
    assert.match(output, /"before_agent_start" handler: items\.joined is not a function/);
  });

  it('has a saved session show a change of its text, and none of the day or of where Pi is', async () => {
    const project = TestProject.copyOfExample('pi-extension');
    await using pi = await startPi({
      cwd: project.root,
      extensions: ['todo.mjs'],
      model: 'openai/gpt-5',
      replies: { model: [toolCall('add_todo', { item: 'tea' }), text('Noted.')] },
      timeoutMs,
    });
    await pi.command('todo add milk');
    const { requests, statuses } = await pi.run('Add tea');
    assert.deepEqual([requests[0]?.path, statuses[0]?.text], ['/v1/responses', '2 to do']);
    assert.match(JSON.stringify(await pi.send({ type: 'get_state' })), /"messageCount":4/);
    await pi.save('tea.session.json');
    const saved = project.read('tea.session.json');
    const elsewhere = saved
      .replace(/(Current date: )\d{4}/g, '$11999')
      .replace(/(- Examples: )\//g, '$1/opt/');
    assert.match(elsewhere, /Examples: \/opt\/.*Current date: 1999/s);
    project.write({ 'tea.session.json': elsewhere }).replace('todo.mjs', '`Added ', '`Put in ');
    const { verdict, reason, diff } = resultFor(await retakeJson(project, ['run']), 'tea.session.json');
    assert.equal(verdict, 'changed', reason + diff);
    assert.deepEqual(
      diff.match(/^[-+]\{.*/gm)?.map((line) => /"message":"(.*?)"/.exec(line)?.[1]),
      ['Added milk', 'Put in milk'],
    );
  });
});
