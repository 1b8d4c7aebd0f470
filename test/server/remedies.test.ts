import assert from 'node:assert/strict';
import { answer, get } from '../peers/support';
import { exit, shell, shellWith, stdout } from '../support/fixtures';
import { until } from '../support/processes';
import { TestProject } from '../support/project';
import { Client } from './client';

const CONFIG = JSON.stringify(
  { env: { URL: '${peer.api.url}' }, peers: { api: { protocol: 'http' } } },
  undefined,
  2,
);
const A = 'a.session.json';
const FIRST_LINE = '{';
const UUID = '$(node -p "crypto.randomUUID()")';

describe('what the server offers for a result', () => {
  const project = TestProject.create();
  let client: Client;
  before(async () => (client = await Client.start(project)));
  after(() => client.stop());

  async function replay(fixture: string, config = CONFIG) {
    await client.write({ 'retake.jsonc': config, [A]: fixture });
    const [report] = await client.run([A]);
    assert.ok(report);
    return report;
  }
  const verdict = async () => (await client.run([A]))[0]?.verdict;
  const titles = async (text: string) => (await client.actions(A, text)).map(({ title }) => title);
  async function rows(): Promise<string[]> {
    const { groups, causes } = await client.ask('retake/changes', {});
    return [
      ...groups.map(({ title }) => title),
      ...causes.map(({ kind, reason }) => `${kind ?? ''}: ${reason}`),
    ];
  }
  async function applyFix(text: string, title: RegExp): Promise<void> {
    const action = (await client.actions(A, text)).find((each) => title.test(each.title));
    assert.ok(action, (await titles(text)).join('\n'));
    assert.equal(action.command?.command, 'retake.afterFix');
    await client.apply(action);
  }

  it('is one mask fix, on the first line too, for a time in whole seconds beside an id', async () => {
    const recorded = stdout('at 2020-01-02T03:04:05Z\nid 0b9f3c1e-5a47-4c0d-9e2b-7d1f6a8c4e35\n');
    // A time that is not the recorded one, and is the same in both replays.
    const report = await replay(shell(`echo at 2026-05-06T07:08:09Z; echo id ${UUID}`, recorded));
    assert.equal(report.verdict, 'unstable');
    await applyFix(FIRST_LINE, /mask.* to retake\.jsonc/);
    assert.equal(await verdict(), 'passed');
  });

  it('is a mask before Bless where only a time differs', async () => {
    await replay(shell('echo at 2026-05-06T07:08:09Z', stdout('at 2020-01-02T03:04:05Z\n')));
    const preferred = (await client.actions(A, 'at 2020')).filter(({ isPreferred }) => isPreferred);
    assert.deepEqual(
      preferred.map(({ title }) => title),
      (await titles('at 2020')).slice(0, 1),
    );
    assert.match(preferred[0]?.title ?? '', /^Add the mask/);
  });

  it('is amend first where only fields of requests changed, and Bless after it for the text', async () => {
    const report = await replay(
      shell('curl -s $URL/a?n=1; echo new', get('/a?n=0'), answer(''), stdout('old\n')),
    );
    assert.equal(report.remedy, 'amend');
    assert.deepEqual(
      (await client.lenses(A)).slice(1, 3).map((lens) => lens.replace(/^\d+: /, '')),
      ['Update Recorded Requests', 'Record again'],
    );
    assert.equal((await titles('"kind": "http"'))[0], 'Update Recorded Requests');
    assert.match((await rows()).join(), /^amend: In 1 fixture: the request to /);
    const { id } = await client.ask('retake/previewAmend', { paths: [project.path(A)] });
    assert.deepEqual((await client.ask('retake/amend', { id, allowChanged: true })).amended, [
      project.path(A),
    ]);
    assert.equal((await client.run([A]))[0]?.remedy, 'bless');
  });

  it('is amend first under a harness too', async () => {
    const config = CONFIG.replace('{', '{"harness": {"command": ["sh", "-c", "exit 1"]},');
    await replay(shell('curl -s $URL/a?n=1', get('/a?n=0'), answer('')), config);
    assert.match((await client.lenses(A, 1)).join('\n'), /diverged: .*\n\d+: Update Recorded Requests\n/);
  });

  it('is an "ignore" entry for a random field of a request', async () => {
    const report = await replay(shell(`curl -s $URL/a?id=${UUID}`, get('/a?id=0'), answer('')));
    assert.equal(report.verdict, 'unstable');
    assert.match(report.messages[0]?.text ?? '', /ignore/);
    await applyFix('"kind": "http"', /^Add "query\.id" to "ignore"/);
    assert.equal(await verdict(), 'passed');
  });

  for (const script of ['echo new', 'echo old; exit 3']) {
    it(`is neither Bless nor Record again for a locked fixture: ${script}`, async () => {
      const report = await replay(shellWith({ locked: true }, script, stdout('old\n'), exit({ code: 0 })));
      assert.equal(report.remedy, 'locked');
      assert.ok(report.messages.some(({ text }) => text.includes('"locked": true')));
      const lenses = await client.lenses(A, 1);
      assert.ok(lenses.some((lens) => lens.startsWith('1: Locked')));
      for (const title of [...lenses, ...(await titles('"old')), ...(await titles('"exit"'))])
        assert.doesNotMatch(title, /Bless|Record again/);
      assert.deepEqual(client.fixtureStates.blessable, []);
      assert.match((await rows()).join(), /^locked: 1 locked fixture fails: /);
    });
  }

  it('names a broken fixture or config among the changes, replayed or not', async () => {
    const text = shell('echo new', stdout('old\n'));
    await replay(text);
    for (const [name, whole] of [
      [A, text],
      ['retake.jsonc', CONFIG],
    ] as const) {
      await client.write({ [name]: '{"metadata"' });
      await until(() => client.diagnostics.get(name)?.length === 1);
      const expected = [`errored: Error in ${name}: ${client.diagnostics.get(name)?.join() ?? ''}`];
      assert.deepEqual(await rows(), expected);
      assert.equal(await verdict(), 'errored');
      assert.deepEqual(await rows(), expected);
      await client.write({ [name]: whole });
      await until(() => client.diagnostics.get(name)?.length === 0);
      assert.deepEqual(await rows(), []);
    }
  });

  it("shows a replay's warnings, though it passed", async () => {
    const report = await replay(shellWith({ format: 2 }, 'sleep 600 >/dev/null 2>&1 &'));
    const warnings = report.warnings?.map(({ text }) => text) ?? [];
    assert.match(warnings.join(), /still running/);
    await until(() => warnings.every((text) => client.diagnostics.get(A)?.includes(text)));
  });
});
