import assert from 'node:assert/strict';
import { execFile } from 'node:child_process';
import { readdirSync } from 'node:fs';
import { promisify } from 'node:util';
import { fixtureWriter } from '../../src/engine/write';
import { retakeJson } from '../support/cli';
import { shell, stdout } from '../support/fixtures';
import { REPOSITORY, TestProject } from '../support/project';

const WRITES = 100;

/** Once its rival has started too, appends a letter to a file until that many writes were reported as made. */
const APPENDER = `
const { existsSync, readFileSync, writeFileSync } = require('node:fs');
const write = require('./src/engine/write').fixtureWriter();
const [path, letter, rival] = process.argv.slice(1);
writeFileSync(path + letter, '');
while (!existsSync(path + rival));
(async () => {
  for (let written = 0; written < ${WRITES}; ) {
    const text = readFileSync(path, 'utf8');
    const { kind, reason } = await write({ before: { path, text, bom: false }, text: text + letter });
    if (kind === 'failed') throw new Error(reason);
    if (kind === 'written') written++;
  }
})();`;

describe('two writers at once', () => {
  it('lose no write that they report', async () => {
    const project = TestProject.create({ file: '' });
    const append = (...letters: string[]) =>
      promisify(execFile)(
        process.execPath,
        ['-r', 'tsx/cjs', '-e', APPENDER, project.path('file'), ...letters],
        {
          cwd: REPOSITORY,
          timeout: 50_000,
        },
      );
    await Promise.all([append('a', 'b'), append('b', 'a')]);
    assert.equal(project.read('file').length, 2 * WRITES);
  });

  it('are not held up for good by the lock of one that was killed', async () => {
    const project = TestProject.create({ a: 'old', '.retake-lock.tmp': '' });
    await fixtureWriter()({ before: { path: project.path('a'), text: 'old', bom: false }, text: 'new' });
    assert.deepEqual([project.read('a'), readdirSync(project.root)], ['new', ['a']]);
  });

  it('both succeed when they bless the same text', async () => {
    const names = Array.from({ length: 20 }, (_, index) => `${index}.session.json`);
    const project = TestProject.create({
      ...Object.fromEntries(names.map((name) => [name, shell('echo new', stdout('old\n'))])),
      // Its replays come last, and hold each command until the other has got as far.
      'z.session.json': shell(
        `cd '\${retake.root}/met'; touch $WHO; until [ $(ls | wc -l) = 2 ]; do sleep 0.01; done`,
      ),
      'met/.keep': '',
      'retake.jsonc': '{"passEnv": ["WHO"]}',
    });
    const reports = await Promise.all(
      ['a', 'b'].map((WHO) => retakeJson(project, ['bless', '--jobs', '1'], { env: { WHO } })),
    );
    for (const { status, results } of reports)
      assert.deepEqual([status, results.filter(({ verdict }) => verdict === 'changed').length], [0, 20]);
    for (const name of names) assert.equal(project.read(name), shell('echo new', stdout('new\n')));
    assert.deepEqual(
      readdirSync(project.root).sort(),
      [...names, 'met', 'retake.jsonc', 'z.session.json'].sort(),
    );
  });
});
