import assert from 'node:assert/strict';
import { answer, get } from '../peers/support';
import { shell, stdout } from '../support/fixtures';
import { TestProject } from '../support/project';
import { Client } from './client';

const NAME = 'a.session.json';
const RETRYING = shell(
  'until curl -sf $URL/a?n=1 -o body; do :; done; cat body',
  get('/a?n=1'),
  answer('fine'),
  stdout('fine'),
);

describe('traffic in the editor', () => {
  const config = JSON.stringify({ env: { URL: '${peer.api.url}' }, peers: { api: { protocol: 'http' } } });
  const project = TestProject.create({ 'retake.jsonc': config, [NAME]: RETRYING });
  let client: Client;
  const verdict = async () => (await client.run([NAME]))[0]?.verdict;
  before(async () => (client = await Client.start(project)));
  after(() => client.stop());

  for (const fault of ['429 with retry-after', '503', 'connection reset', 'response cut short']) {
    it(`inserts a fault that only a program that retries gets past: ${fault}`, async () => {
      await client.write({ [NAME]: RETRYING });
      const action = (await client.actions(NAME, '"status": 200')).find(({ title }) => title.endsWith(fault));
      assert.ok(action);
      await client.apply(action);
      assert.equal(await verdict(), 'passed');
      await client.write({ [NAME]: project.read(NAME).replace(/until (.*); do :; done/, '$1') });
      assert.equal(await verdict(), 'diverged');
    });
  }

  it('offers to update a changed request, previews it, writes it, and undoes that', async () => {
    const old = RETRYING.replace('"/a?n=1"', '"/a?n=0"').replace(/until (.*); do :; done/, '$1');
    await client.write({ [NAME]: old });
    assert.equal(await verdict(), 'diverged');
    assert.ok(
      (await client.actions(NAME, '"kind": "http"')).some(
        ({ title }) => title === 'Update Recorded Requests',
      ),
    );
    const { id, preview } = await client.ask('retake/previewAmend', { paths: [project.path(NAME)] });
    assert.deepEqual(
      [preview, project.read(NAME)],
      [['GET /a: query.n (1 fixture)', `  ${NAME}: "0" → "1"`], old],
    );
    await client.ask('retake/amend', { id });
    assert.equal(project.read(NAME), old.replace('n=0', 'n=1'));
    await client.ask('retake/undo', {});
    assert.equal(project.read(NAME), old);
  });
});
