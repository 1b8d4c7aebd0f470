import assert from 'node:assert/strict';
import { existsSync } from 'node:fs';
import { TestProject, type Files } from '../support/project';
import { Client } from './client';

const CRAM = '  $ touch "$TESTDIR/ran"\n';
const OTHERS = {
  't/perl.t': 'use strict;\nuse Test::More;\n=pod\n\n  $ prove t\n',
  'CHANGES.md': '```sh\n$ make\n```\n',
};

describe('transcripts that no config names', () => {
  let client: Client;
  let project: TestProject;
  async function start(files: Files, trusted = true): Promise<void> {
    project = TestProject.create(files);
    client = await Client.start(project, { trusted });
  }
  const unnamed = (params = {}) => client.ask('retake/unnamed', params);
  afterEach(() => client.stop());

  it("are not Perl's tests or other pages, which get nothing of Retake", async () => {
    await start(OTHERS);
    assert.deepEqual(await unnamed(), []);
    assert.deepEqual([client.isInUse, await client.lenses('t/perl.t', 1)], [false, []]);
  });

  it('are offered, and become fixtures only when they are chosen', async () => {
    await start({
      ...OTHERS,
      'tests/a.t': CRAM,
      'tests/b.t': CRAM,
      'README.md': '```console\n$ true\n```\n',
    });
    const globs = await unnamed();
    assert.deepEqual(
      globs.map(({ glob, paths, isSuggested }) => [glob, paths.length, isSuggested]),
      [
        ['README.md', 1, false],
        ['tests/*.t', 2, true],
      ],
    );
    assert.deepEqual([client.isInUse, client.fixtures], [false, []]);

    const { configs } = await client.ask('retake/name', { globs: globs.slice(1) });
    assert.deepEqual(configs, [project.path('retake.jsonc')]);
    assert.deepEqual([client.isInUse, client.fixtures], [true, ['tests/a.t', 'tests/b.t']]);
    assert.deepEqual(
      (await unnamed()).map(({ glob }) => glob),
      ['README.md'],
    );
    assert.equal(existsSync(project.path('tests/ran')), false);
  });

  it('go into the nearest config, which keeps its comments and its fixtures', async () => {
    await start({ 'pkg/retake.jsonc': '{\n  // Ours.\n}\n', 'pkg/a.session.json': '{}' });
    project.write({ 'pkg/new.t': CRAM });
    await client.ask('retake/name', { globs: await unnamed({ path: project.path('pkg/new.t') }) });
    assert.match(project.read('pkg/retake.jsonc'), /\/\/ Ours\./);
    assert.deepEqual(client.fixtures, ['pkg/a.session.json', 'pkg/new.t']);
  });

  it('are not added in an untrusted workspace', async () => {
    await start({ 'a.t': CRAM }, false);
    await assert.rejects(client.ask('retake/name', { globs: await unnamed() }), /not trusted/);
    assert.equal(existsSync(project.path('retake.jsonc')), false);
  });
});
