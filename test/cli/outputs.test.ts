import assert from 'node:assert/strict';
import { once } from 'node:events';
import { linkSync, symlinkSync, watch } from 'node:fs';
import { retake, startRetake, type JsonReport } from '../support/cli';
import { shell, stdout } from '../support/fixtures';
import { TestProject } from '../support/project';

describe('a file that --junit names', () => {
  const files = {
    'shared.jsonc': '{}',
    'a.session.json': shell('echo a', stdout('a\n')),
    'b.session.json': shell('echo b', stdout('b\n')),
    'broken.session.json': '<<<<<<< HEAD\n',
    'elsewhere/named.txt': shell('true'),
    'elsewhere/retake.jsonc': '{}',
  };
  let project: TestProject;
  before(() => {
    project = TestProject.create(files);
    symlinkSync('shared.jsonc', project.path('retake.jsonc'));
    symlinkSync('a.session.json', project.path('soft.xml'));
    linkSync(project.path('shared.jsonc'), project.path('hard.xml'));
  });

  for (const name of [
    ...Object.keys(files).filter((each) => each !== 'b.session.json'),
    'soft.xml',
    'hard.xml',
  ]) {
    it(`is not replaced if it is ${name}`, async () => {
      const call = await retake(project, ['run', '--junit', name, 'b.session.json']);
      assert.match(call.stderr, /cannot write the JUnit report .*(a fixture|the config)/);
      assert.deepEqual([call.status, call.stdout], [2, '']);
      for (const [file, text] of Object.entries(files)) assert.equal(project.read(file), text);
    });
  }

  it('is replaced if it is an earlier report', async () => {
    project.write({ 'report.xml': '<testsuites/>' });
    assert.equal((await retake(project, ['run', '--junit', 'report.xml', 'b.session.json'])).status, 0);
    assert.match(project.read('report.xml'), /<testcase name="b\.session\.json"/);
  });
});

describe('a bulk bless that is interrupted twice while it writes', () => {
  it('says exactly what it wrote', async () => {
    const names = Array.from({ length: 200 }, (_, index) => `${index}.session.json`);
    const old = shell('echo new', stdout('old\n'));
    const project = TestProject.create(Object.fromEntries(names.map((name) => [name, old])));
    const watcher = watch(project.root);
    const { child, done } = startRetake(project, ['bless', '--json']);
    for (let signals = 0; signals < 2; signals++) {
      await Promise.race([once(watcher, 'change'), done]);
      child.kill('SIGINT');
    }
    const call = await done;
    watcher.close();

    const written = names.filter((name) => project.read(name) !== old).sort();
    const { results } = JSON.parse(call.stdout) as JsonReport;
    assert.deepEqual(results.flatMap(({ fixture, blessed }) => (blessed ? fixture : [])).sort(), written);
    // A machine that keeps this test waiting may let the bless finish first.
    if (written.length === names.length) return;
    assert.match(call.stderr, new RegExp(`stopped after writing ${written.length} of 200 fixtures`));
    assert.equal(call.status, 130);
  });
});
