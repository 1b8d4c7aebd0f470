import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { chmodSync, lstatSync, readdirSync, rmSync, statSync, symlinkSync } from 'node:fs';
import path from 'node:path';
import type { Result } from '../../../src/compare/result';
import { chooseDriver } from '../../../src/drivers/drivers';
import { blessResults, undoRewrites } from '../../../src/engine/bless/bless';
import { Pool } from '../../../src/engine/pool';
import { runFixtures } from '../../../src/engine/run';
import { fixtureWriter, type Buffers } from '../../../src/engine/write';
import { readSource, type ReadSource } from '../../../src/os/disk';
import { Projects } from '../../../src/project/projects';
import { shell, stdout } from '../../support/fixtures';
import { REPOSITORY, TestProject } from '../../support/project';

const OLD = shell('echo new', stdout('old\n'));
const NEW = shell('echo new', stdout('new\n'));
const NAME = 'a.session.json';

describe('the engine', () => {
  const pool = new Pool(path.join(REPOSITORY, 'dist', 'worker.js'), 1);
  after(() => pool.close());

  async function replay(project: TestProject, ...names: string[]): Promise<Result[]> {
    const results: Result[] = [];
    const paths = names.map((name) => project.path(name));
    await runFixtures(paths, new Projects(readSource, [project.root], chooseDriver), pool, {
      signal: new AbortController().signal,
      onResult: (result) => results.push(result),
    });
    return results;
  }

  async function bless(project: TestProject, results: Result[], read = readSource, buffers?: Buffers) {
    return [
      ...(await blessResults(results, new Projects(read, [project.root], chooseDriver), buffers)).values(),
    ];
  }

  async function changed(fixture = OLD) {
    const project = TestProject.create({ 'retake.jsonc': '{}', [NAME]: fixture });
    return { project, results: await replay(project, NAME) };
  }

  describe('refuses a stale result', () => {
    const edits: Record<string, [(project: TestProject) => unknown, RegExp]> = {
      'after an edit to args': [
        (project) => project.replace(NAME, 'echo new', 'echo newer'),
        /stale: its inputs/,
      ],
      'after an edit to the config': [
        (project) => project.write({ 'retake.jsonc': '{"env": {"A": "1"}}' }),
        /stale: its config/,
      ],
      'after the config is broken': [
        (project) => project.write({ 'retake.jsonc': '{' }),
        /stale: its config/,
      ],
      'after the fixture is broken': [(project) => project.write({ [NAME]: '{' }), /stale: it became/],
    };
    for (const [title, [edit, says]] of Object.entries(edits)) {
      it(title, async () => {
        const { project, results } = await changed();
        edit(project);
        const edited = project.read(NAME);
        const [outcome] = await bless(project, results);
        assert.ok(outcome?.kind === 'refused');
        assert.match(outcome.reason, says);
        assert.equal(project.read(NAME), edited);
      });
    }

    it('after the fixture is deleted', async () => {
      const { project, results } = await changed();
      rmSync(project.path(NAME));
      assert.equal((await bless(project, results))[0]?.kind, 'refused');
      assert.deepEqual(readdirSync(project.root), ['retake.jsonc']);
    });
  });

  describe('with an unsaved buffer', () => {
    async function blessBuffer(text: string) {
      const { project, results } = await changed();
      const read: ReadSource = (file) =>
        file.endsWith(NAME) ? { ok: true, value: { path: file, text, bom: false } } : readSource(file);
      const written: string[] = [];
      const [outcome] = await bless(project, results, read, {
        isUnsaved: () => true,
        replace: (rewrite) => Promise.resolve(written.push(rewrite.text) > 0),
      });
      assert.equal(project.read(NAME), OLD);
      return [outcome?.kind, ...written];
    }

    it('edits the buffer, and not the file', async () => {
      assert.deepEqual(await blessBuffer(`// note\n${OLD}`), ['blessed', `// note\n${NEW}`]);
    });

    it('refuses if its args were edited', async () => {
      assert.deepEqual(await blessBuffer(OLD.replace('echo new', 'echo newer')), ['refused']);
    });
  });

  it('still blesses after an edit to the expected text or a comment', async () => {
    const { project, results } = await changed();
    project.replace(NAME, 'old', 'older').write({ 'retake.jsonc': '{} // note' });
    await bless(project, results);
    assert.equal(project.read(NAME), NEW);
  });

  it('refuses what is not changed, and leaves it as it was', async () => {
    const files = { diverged: shell('echo new; false', stdout('old\n')), unstable: shell('echo $$') };
    const project = TestProject.create(files);
    const outcomes = await bless(project, await replay(project, 'diverged', 'unstable'));
    assert.deepEqual(
      outcomes.map(({ kind }) => kind),
      ['refused', 'refused'],
    );
    assert.deepEqual([project.read('diverged'), project.read('unstable')], Object.values(files));
  });

  it('undoes a bless in the files that have not been edited since', async () => {
    const project = TestProject.create({ a: `\ufeff${OLD}`, b: OLD });
    const outcomes = await bless(project, await replay(project, 'a', 'b'));
    assert.equal(project.read('a'), `\ufeff${NEW}`);
    project.write({ b: `${NEW}// note` });
    const rewrites = outcomes.flatMap((outcome) => (outcome.kind === 'blessed' ? [outcome.rewrite] : []));
    const undone = await undoRewrites(rewrites, readSource);
    assert.deepEqual(
      ['a', 'b'].map((name) => undone.get(project.path(name))?.kind),
      ['written', 'refused'],
    );
    assert.deepEqual([project.read('a'), project.read('b')], [`\ufeff${OLD}`, `${NEW}// note`]);
  });
});

describe('the fixture writer', () => {
  const write = (project: TestProject, name: string) =>
    fixtureWriter()({ before: { path: project.path(name), text: 'old', bom: false }, text: 'new' });

  it('replaces the file whole, with its mode', async () => {
    const project = TestProject.create({ a: 'old' });
    chmodSync(project.path('a'), 0o764);
    const before = statSync(project.path('a'));
    await write(project, 'a');
    const after = statSync(project.path('a'));
    assert.deepEqual([project.read('a'), after.mode, readdirSync(project.root)], ['new', before.mode, ['a']]);
    assert.notEqual(after.ino, before.ino);
  });

  it('goes through a symbolic link', async () => {
    const project = TestProject.create({ 'real/a': 'old' });
    symlinkSync('real/a', project.path('link'));
    await write(project, 'link');
    assert.equal(project.read('real/a'), 'new');
    assert.ok(lstatSync(project.path('link')).isSymbolicLink());
  });

  it('keeps an edit made since the file was read', async () => {
    const project = TestProject.create({ a: 'edited' });
    assert.equal((await write(project, 'a')).kind, 'refused');
    assert.deepEqual([project.read('a'), readdirSync(project.root)], ['edited', ['a']]);
  });

  it('writes a read-only file only for root, who may', async () => {
    const project = TestProject.create({ a: 'old' });
    chmodSync(project.path('a'), 0o444);
    const { kind } = await write(project, 'a');
    assert.deepEqual(
      [kind, project.read('a')],
      process.getuid?.() === 0 ? ['written', 'new'] : ['failed', 'old'],
    );
  });

  it('removes the temp files of killed writers, even of one that had the same pid', async () => {
    const temp = (pid: number) => `.retake-${pid}-00ff.tmp`;
    const pids = [spawnSync('true').pid, process.pid, process.ppid];
    const project = TestProject.create({
      a: 'old',
      ...Object.fromEntries(pids.map((pid) => [temp(pid), ''])),
    });
    await write(project, 'a');
    assert.deepEqual(readdirSync(project.root).sort(), [temp(process.ppid), 'a']);
  });
});
