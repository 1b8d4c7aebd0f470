import assert from 'node:assert/strict';
import type { CallAnswer } from '../../src/server/protocol';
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

  it('offers to add a new call, asks about it, writes it, and undoes that', async () => {
    const script = 'curl -sf $URL/me && curl -sf $URL/plan';
    const old = shell(script, stdout('grace'));
    const donor = shell('true', get('/me'), answer('ada'), get('/me'), answer('grace'));
    await client.write({ [NAME]: old, 'donor.session.json': donor });
    assert.equal(await verdict(), 'diverged');
    assert.match((await client.lenses(NAME, 1)).join('\n'), /Add New Calls/);

    const answers: Record<string, CallAnswer> = {};
    const preview = () =>
      client.ask('retake/previewAmend', { paths: [project.path(NAME)], addCalls: true, answers });
    const [choice] = (await preview()).questions;
    assert.deepEqual(
      choice?.options.map(({ summary }) => summary),
      ['text: "ada"', 'text: "grace"'],
    );
    answers[choice.id] = { option: choice.options[1]?.id ?? '' };
    const [open] = (await preview()).questions;
    assert.deepEqual([open?.title, open?.options], [`New call in ${NAME}: GET /plan`, []]);
    answers[open?.id ?? ''] = { response: '{"status": 204}' };
    const { id, questions, preview: lines } = await preview();
    assert.deepEqual([questions, project.read(NAME)], [[], old]);
    assert.match(lines.join('\n'), /answered as in donor\.session\.json:\d+[^]*the response that you gave/);

    assert.deepEqual((await client.ask('retake/amend', { id })).amended, [project.path(NAME)]);
    assert.equal(await verdict(), 'passed');
    await client.ask('retake/undo', {});
    assert.equal(project.read(NAME), old);
  });
});

describe('a call through the proxy, in the editor', () => {
  const varying = shell(
    'curl -s https://api.test/a?n=$$',
    get('/a?n=0', { origin: 'https://api.test' }),
    answer(''),
  );
  const project = TestProject.create({ 'retake.jsonc': '{}', [NAME]: varying });
  let client: Client;
  before(async () => (client = await Client.start(project)));
  after(() => client.stop());

  for (const config of [{ proxy: true }, { proxy: { order: 'any' } }]) {
    it(`gets a fix for a field that varies, under ${JSON.stringify(config)}`, async () => {
      await client.write({ 'retake.jsonc': JSON.stringify(config) });
      assert.equal((await client.run([NAME]))[0]?.verdict, 'unstable');
      const actions = await client.actions(NAME, '"kind": "http"');
      const fix = actions.find(({ title }) => title.startsWith('Add "query.n" to "ignore" in retake.jsonc'));
      assert.ok(fix);
      await client.apply(fix);
      assert.equal((await client.run([NAME]))[0]?.verdict, 'passed');
    });
  }
});
