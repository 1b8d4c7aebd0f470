import assert from 'node:assert/strict';
import { existsSync } from 'node:fs';
import { exactly } from '../../src/base/lines';
import { findHunks } from '../../src/model/hunks';
import { assertAllPass, record, serverOf, storedTraffic, withUpstream } from '../peers/support';
import { resultFor, retake, retakeJson } from '../support/cli';
import { shell, shellWith } from '../support/fixtures';
import { needsProgram } from '../support/needs';
import { TestProject } from '../support/project';

const A = 'a.session.json';
const again = (project: TestProject) => retake(project, ['record', '--again', '--yes', A]);

describe('recording traffic again', () => {
  let state = 'old';
  let calls = 0;
  const server = () =>
    serverOf((_, response) => {
      response.setHeader('Date', new Date(1e12 + ++calls * 1000).toUTCString());
      response.setHeader('X-Request-Id', `id${calls}`);
      response.end(JSON.stringify({ state, n: 1 }, undefined, 2));
    });
  const withScript = (script: string, use: (project: TestProject) => Promise<void>) =>
    withUpstream(
      server(),
      { config: { keepHeaders: ['date', 'x-request-id'] }, files: { 'app.sh': script } },
      async (project) => {
        state = 'old';
        await record(project, 'a', ['sh', 'app.sh']);
        await use(project);
      },
    );
  before(function () {
    needsProgram(this, 'curl', '--version');
  });

  it('leaves the same run untouched, and writes only the lines of a real change', async () => {
    const project = await withScript(
      'curl -s -H "X-Amz-Target: Store.List" $URL/a; curl -s $URL/b >/dev/null',
      async (own) => {
        const old = own.read(A);
        assert.match((await again(own)).stderr, /Left a\.session\.json alone/);
        assert.equal(own.read(A), old);
        state = 'new';
        assert.match((await again(own)).stderr, /Recorded a\.session\.json again/);
        assert.equal(own.read(A), old.replace(/(?<=state\\?": \\?")old/g, 'new'));
      },
    );
    assert.deepEqual(storedTraffic(project, 'a')[0]?.headers, { 'X-Amz-Target': 'Store.List' });
    await assertAllPass(project, 1);
    project.replace('app.sh', 'Store.List', 'Store.Drop');
    const { verdict, reason } = resultFor(await retakeJson(project, ['run']), A);
    assert.equal(verdict, 'diverged');
    assert.match(reason, /changed: headers\.x-amz-target/);
  });

  it('takes the new headers too, if the output rests on them', async () => {
    const project = await withScript('curl -si $URL/a | grep -i x-request-id | tr a-z A-Z', async (own) => {
      const old = own.read(A);
      await again(own);
      const changed = findHunks('stdout', old, own.read(A), exactly).flatMap(({ added }) => added);
      assert.deepEqual(
        changed.map((line) => line.match(/Date|X-Request-Id\W+id\d+/gi)),
        [['Date', `X-Request-Id": "id${calls}`], [`X-REQUEST-ID: ID${calls}`]],
      );
    });
    await assertAllPass(project, 1);
  });
});

describe('recording again', () => {
  it('refuses a locked fixture before anything runs', async () => {
    const project = TestProject.create({ [A]: shellWith({ locked: true }, 'touch ${retake.root}/ran') });
    const { status, stderr } = await again(project);
    assert.deepEqual([status, existsSync(project.path('ran'))], [2, false]);
    assert.match(stderr, /a\.session\.json:\d+: it is locked/);
  });

  it('speaks of no server in a project that has none', async () => {
    const { stderr } = await again(TestProject.create({ [A]: shell('exit 1') }));
    assert.match(stderr, /now exits 1\. If that is meant, pass --allow-failure\./);
  });
});
