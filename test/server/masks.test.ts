import assert from 'node:assert/strict';
import { shell, shellWith, stdout } from '../support/fixtures';
import { TestProject, type Files } from '../support/project';
import { Client } from './client';

const A = 'a.session.json';
const SLOW = shell('echo steady; echo "took $$ms"', stdout('steady\ntook 1ms\n'));

describe("the server's masks", () => {
  let client: Client;
  let project: TestProject;
  async function start(files: Files): Promise<void> {
    project = TestProject.create(files);
    client = await Client.start(project);
  }
  const verdict = async () => (await client.run([A]))[0]?.verdict;
  const titles = async (text: string) => (await client.actions(A, text)).map(({ title }) => title);
  async function choose(title: RegExp): Promise<void> {
    const action = (await client.actions(A, 'took 1ms')).find((each) => title.test(each.title));
    assert.ok(action);
    await client.apply(action);
  }
  afterEach(() => client.stop());

  it('are offered on the line that varies, in place of Bless, and settle it', async () => {
    await start({ [A]: SLOW });
    assert.equal(await verdict(), 'unstable');
    assert.deepEqual(await titles('"steady'), []);
    assert.deepEqual(await titles('took 1ms'), [
      'Add the mask "duration" to this fixture',
      'Add the mask "duration" to a new retake.jsonc',
      'Show the diff of this fixture',
    ]);
    assert.deepEqual(await client.lenses(A), [
      '16: unstable: 1 line of stdout differed between two replays',
      '16: Show Diff',
    ]);
    await choose(/to this fixture/);
    assert.equal(await verdict(), 'passed');
  });

  it('go into a config and keep its comments', async () => {
    await start({ [A]: SLOW, 'retake.jsonc': '{\n  // Ours.\n  "timeoutMs": 20000 // Long.\n}\n' });
    await verdict();
    await choose(/to retake\.jsonc/);
    assert.match(
      project.read('retake.jsonc'),
      /\/\/ Ours\.\n {2}"timeoutMs": 20000, \/\/ Long\.\n {2}"masks"/,
    );
    assert.equal(project.read(A), SLOW);
    assert.equal(await verdict(), 'passed');
  });

  it('go into a new config', async () => {
    await start({ [A]: SLOW });
    await verdict();
    await choose(/to a new retake\.jsonc/);
    assert.equal(project.read('retake.jsonc'), '{\n  "masks": ["duration"]\n}\n');
    assert.equal(await verdict(), 'passed');
  });

  it('are not offered for a word that changed for good', async () => {
    await start({ [A]: shell('echo new', stdout('old\n')) });
    assert.equal(await verdict(), 'changed');
    assert.deepEqual(await titles('"old'), [
      'Bless the new text of this fixture',
      'Show the diff of this fixture',
    ]);
  });

  it('tell the editor what to dim, though another mask runs away', async () => {
    const masks = ['duration', { pattern: '(a+)+b' }];
    await start({ [A]: shellWith({ masks }, 'true', stdout(`\ttook 12ms\n${'a'.repeat(60)}\n`)) });
    const lines = project.read(A).split('\n');
    const ranges = await client.ask('retake/maskedRanges', { path: project.path(A) });
    assert.deepEqual(
      ranges.map(({ start: from, end }) => lines[from.line]?.slice(from.character, end.character)),
      ['12ms'],
    );
  });
});
