import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { cpSync, existsSync, readdirSync, readFileSync, statSync } from 'node:fs';
import path from 'node:path';
import { CLI } from '../support/cli';
import { shell, stdout } from '../support/fixtures';
import { TestProject } from '../support/project';

describe('the cache of bytecode', () => {
  let project: TestProject;
  const retake = (command = 'run') =>
    spawnSync(process.execPath, ['dist/cli.js', command], { cwd: project.root, encoding: 'utf8' }).stdout;
  const caches = () => readdirSync(project.path('dist/cache')).map((name) => `dist/cache/${name}`);
  const inodes = () => caches().map((name) => statSync(project.path(name)).ino);

  beforeEach(() => {
    const fixture = shell('echo a', stdout('a\n'));
    project = TestProject.create({ 'a.session.json': fixture, 'b.session.json': fixture });
    cpSync(path.dirname(CLI), project.path('dist'), {
      recursive: true,
      filter: (file) => !['cache', 'node_modules'].includes(path.basename(file)),
    });
  });

  it('is written by the first run, and accepted by the next', () => {
    assert.match(retake('check'), /2 fixtures/);
    assert.equal(existsSync(project.path('dist/cache')), false);
    assert.match(retake(), /2 passed/);
    assert.deepEqual(
      caches().map((name) => /\/(cli|worker)-/.exec(name)?.[1]),
      ['cli', 'worker'],
    );
    const first = inodes();
    assert.match(retake(), /2 passed/);
    assert.deepEqual(inodes(), first);
  });

  it('is not used for a bundle that changed and kept its length', () => {
    assert.match(retake(), /^Ran /);
    project.replace('dist/lib/cli.js', '`Ran ${', '`Did ${');
    assert.match(retake(), /^Did /);
  });

  it('is replaced when it is cut short', () => {
    retake();
    const [name = ''] = caches();
    project.write({ [name]: readFileSync(project.path(name)).subarray(0, 5000) });
    assert.match(retake(), /2 passed/);
    assert.ok(statSync(project.path(name)).size > 5000);
  });

  it('is replaced when it is damaged within', () => {
    retake();
    const [name = ''] = caches();
    const damaged = readFileSync(project.path(name)).fill(0, 100_000, 200_000);
    project.write({ [name]: damaged });
    assert.match(retake(), /2 passed/);
    assert.equal(readFileSync(project.path(name)).equals(damaged), false);
  });

  it('is done without where it cannot be written', () => {
    project.write({ 'dist/cache': 'in the way' });
    assert.match(retake(), /2 passed/);
  });
});
