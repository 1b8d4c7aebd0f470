import assert from 'node:assert/strict';
import path from 'node:path';
import { InvalidArgumentError } from 'commander';
import { inShard, parseShard } from '../../src/cli/shard';
import { chooseDriver } from '../../src/drivers/drivers';
import { readSource } from '../../src/os/disk';
import { Projects } from '../../src/project/projects';
import { TestProject, type Files } from '../support/project';

const NAMES = Array.from({ length: 1000 }, (_, index) => `sessions/${index % 7}/${index}.session.json`);

/** The names in each of `count` shards, in a checkout at a new path. */
function split(names: string[], count: number, files: Files = { 'retake.jsonc': '{}' }, cwd = '.') {
  const project = TestProject.create(files);
  const projects = new Projects(readSource, [project.path(cwd)], chooseDriver);
  const fixtures = names.map((name) => project.path(name));
  return Array.from({ length: count }, (_, index) =>
    inShard(fixtures, { index: index + 1, count }, projects).map((file) => path.relative(project.root, file)),
  );
}

describe('shards', () => {
  it('reads I/N', () => {
    assert.deepEqual(['1/1', '2/12'].map(parseShard), [
      { index: 1, count: 1 },
      { index: 2, count: 12 },
    ]);
  });

  it('refuses anything else', () => {
    for (const value of ['', '1', '0/2', '3/2', '1/0', '-1/2', '1.5/2', '1/2/3', ' 1/2', 'a/b'])
      assert.throws(() => parseShard(value), InvalidArgumentError, value);
  });

  it('hold each fixture exactly once, and about as many as each other', () => {
    for (const count of [1, 2, 3, 8]) {
      const shards = split(NAMES, count);
      assert.deepEqual(shards.flat().sort(), NAMES.toSorted());
      for (const { length } of shards) assert.ok(Math.abs((length * count) / NAMES.length - 1) < 0.25);
    }
  });

  const roots: Record<string, Files> = {
    'a config': { 'retake.jsonc': '{}' },
    'a config that does not parse': { 'retake.jsonc': '{' },
    'a work tree': { '.git/HEAD': '' },
    'neither config nor work tree': {},
  };
  for (const [title, files] of Object.entries(roots)) {
    it(`are the same at any path and from any folder, with ${title}`, () => {
      assert.deepEqual(split(NAMES, 4, files, 'sessions'), split(NAMES, 4, files));
    });
  }

  it('keep their fixtures when one is added', () => {
    const others = split(['a.session.json', ...NAMES], 4).map((names) =>
      names.filter((name) => name !== 'a.session.json'),
    );
    assert.deepEqual(others, split(NAMES, 4));
  });

  it('do not depend on how a file system composes accents', () => {
    const sizes = (form: string) => split(['é'.normalize(form)], 50).map(({ length }) => length);
    assert.deepEqual(sizes('NFD'), sizes('NFC'));
  });
});
