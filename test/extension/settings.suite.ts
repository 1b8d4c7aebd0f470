import assert from 'node:assert/strict';
import * as vscode from 'vscode';
import { shell, stdout } from '../support/fixtures';
import { closeEditors, eventually, open, projectWith, startRun, type, verdictsOf, watching } from './harness';

const set = (key: string, value: unknown) =>
  vscode.workspace.getConfiguration('retake').update(key, value, vscode.ConfigurationTarget.Global);

describe('settings', () => {
  after(async () => {
    for (const key of ['jobs', 'onSave']) await set(key, undefined);
    await closeEditors();
  });

  it('runs as many fixtures at once as "jobs" says', async () => {
    const three = (script: string) =>
      projectWith({
        'retake.jsonc': '{}',
        ...Object.fromEntries(['a', 'b', 'c'].map((name) => [`${name}.session.json`, shell(script)])),
      });
    // None ends before all three have started.
    const meeting = await three(
      'cd "${retake.root}"; touch $$.log; until [ $(ls *.log | wc -l) -ge 3 ]; do sleep 0.05; done',
    );
    await set('jobs', 3);
    const { results } = await watching(() => startRun([meeting.root]));
    assert.deepEqual(verdictsOf(results), ['a passed', 'b passed', 'c passed']);

    const parents = await three('echo $PPID >> "${retake.root}/parents.log"');
    await set('jobs', 1);
    await startRun([parents.root]);
    assert.equal(new Set(parents.read('parents.log').trim().split('\n')).size, 1);
  });

  it('replays on a save what "onSave" says', async () => {
    const project = await projectWith({
      'retake.jsonc': '{"watch": ["word.log"]}',
      'word.log': 'one\n',
      'a.session.json': shell('cat "${retake.root}/word.log"', stdout('one\n')),
      'b.session.json': shell('echo b1', stdout('b2\n')),
    });
    const save = async (name: string, from: string, to: string) => {
      const editor = await open(project.path(name));
      await type(editor, from, to);
      await editor.document.save();
    };
    const verdictsAfter = async (count: number, action: () => Promise<void>) => {
      const { results } = await watching(async (shown) => {
        await action();
        await eventually(() => assert.ok(shown.filter(({ kind }) => kind === 'result').length >= count));
      });
      return verdictsOf(results);
    };

    // A run that either of the first two saves started would come first.
    const first = await verdictsAfter(1, async () => {
      await save('a.session.json', 'cat', 'cat ');
      await set('onSave', 'replayFixture');
      await save('word.log', 'one', 'two');
      await save('b.session.json', 'b1', 'b2');
    });
    assert.deepEqual(first, ['b passed']);

    await set('onSave', 'replayAffected');
    assert.deepEqual(await verdictsAfter(2, () => save('word.log', 'two', 'three')), [
      'a changed',
      'b passed',
    ]);
  });
});
