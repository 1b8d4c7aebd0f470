import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import path from 'node:path';
import { needsPi } from '../pi/support';
import { withLibrary } from '../support/built-library';
import { UNSET } from '../support/cli';
import { shell, stdout } from '../support/fixtures';
import { needsBrowser } from '../support/flows';
import { REPOSITORY, TestProject, type Files } from '../support/project';

const page = (name: string) => new TestProject(REPOSITORY).read(`docs/${name}`);

/** By the module that a block takes its `it` from. A file that uses `node:test` runs itself. */
const RUNNERS: Record<string, string[]> = {
  mocha: ['node_modules/mocha/bin/mocha.js', '--fail-zero'],
  vitest: ['node_modules/vitest/vitest.mjs', 'run', '--no-cache'],
};

/**
 * Runs the `js` blocks of `text` in turn, in one folder. A block whose first line is a comment with a file name is
 * written there first, and is run only if it is a test.
 */
function runBlocks(text: string, start = TestProject.create()): TestProject {
  const blocks = Array.from(
    text.matchAll(/^```(js|jsonc)\n(.*?)^```$/gms),
    ([, language, code = ''], index) => ({
      code,
      name:
        /^\/\/ (\S+\.\w+)\n/.exec(code)?.[1] ?? `block-${index}.${language === 'js' ? 'test.mjs' : 'txt'}`,
    }),
  );
  const tests = blocks.filter(({ name }) => name.endsWith('.test.mjs'));
  assert.notEqual(tests.length, 0, 'there is no code to run');
  const project = withLibrary(start);
  for (const { name, code } of blocks) project.write({ [name]: code });
  const PATH = [path.join(REPOSITORY, 'node_modules', '.bin'), process.env.PATH].join(path.delimiter);
  for (const { name, code } of tests) {
    const runner = Object.entries(RUNNERS).find(([module]) => code.includes(`from '${module}'`))?.[1] ?? [];
    const done = spawnSync(process.execPath, [...runner, name], {
      cwd: project.root,
      env: { ...process.env, ...UNSET, PATH },
      encoding: 'utf8',
      timeout: 50_000,
    });
    assert.equal(done.status, 0, `${code}\n${done.stdout}${done.stderr}`);
  }
  return project;
}

describe('the code blocks of the manual', () => {
  it('run: test-from-code.md', () => {
    const project = runBlocks(page('how-to/test-from-code.md'));
    assert.match(project.read('sessions/capital.session.json'), /Agent: Paris/);
  });

  for (const section of page('reference/library.md').split(/^## /m).slice(1)) {
    it(`run: library.md, ${section.slice(0, section.indexOf('\n'))}`, function () {
      if (section.includes("from 'retake/pi'")) needsPi(this);
      const isFlow = section.includes('launchFlow({');
      if (isFlow) needsBrowser(this);
      const replays = /\b(replay|testFixtures)\(/.test(section);
      const files: Files = replays ? { 'sessions/hello.session.json': shell('echo hi', stdout('hi\n')) } : {};
      runBlocks(section, isFlow ? TestProject.copyOfExample('shopping') : TestProject.create(files));
    });
  }
});
