import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readdirSync } from 'node:fs';
import path from 'node:path';
import { text } from 'node:stream/consumers';
import { UNSET } from '../support/cli';
import { exit, shell, shellWith, stdout } from '../support/fixtures';
import { library, withLibrary } from '../support/built-library';
import { hasEnded, until, WORKER_PID } from '../support/processes';
import { REPOSITORY, TestProject } from '../support/project';

const installed = (file: string) => path.join(REPOSITORY, 'node_modules', file);
const CASES = "testFixtures(it, ['sessions']);\ntestFixtures(it, ['nothing']);\n";
const IMPORTS = (runner: string) =>
  `import { it } from '${runner}';\nimport { testFixtures } from 'retake';\n`;

/** Mocha and vitest get a timeout that no replay can meet, in place of their defaults of 2 and 5 s. */
const RUNNERS = {
  mocha: {
    files: { 'all.test.cjs': `const { testFixtures } = require('retake');\n${CASES}` },
    args: [installed('mocha/bin/mocha.js'), '--timeout', '1', 'all.test.cjs'],
    filter: '-g',
    tally: /1 passing.*\s+1 pending\s+3 failing/,
    diff: /\+ expected - actual[^]*stdout, line \d+ of the fixture\]\s+-Hi\n\s+\+Hello\n/,
  },
  vitest: {
    files: { 'all.test.mjs': IMPORTS('vitest') + CASES },
    args: [
      installed('vitest/vitest.mjs'),
      'run',
      '--no-color',
      '--no-cache',
      '--testTimeout=1',
      '--reporter=verbose',
    ],
    filter: '-t',
    tally: /3 failed \| 1 passed \| 1 skipped/,
    diff: /- Expected\n\+ Received[^]*- Hello\n\+ Hi\n/,
  },
  'node:test': {
    files: { 'all.test.mjs': IMPORTS('node:test') + CASES },
    args: ['--test', '--test-reporter=spec'],
    filter: '--test-name-pattern',
    tally: /pass 1\n.*fail 3\n.*\n.*skipped 1\n/,
    diff: /-Hello\n\s+\+Hi\n/,
  },
};

const logged = (name: string, script: string) =>
  `echo ${name} ${WORKER_PID} >> \${retake.root}/log; ${script}`;

function suite(): TestProject {
  return withLibrary(
    TestProject.create({
      'retake.jsonc': JSON.stringify({ build: ['sh', '-c', 'echo build >> builds'] }),
      'nothing/note.txt': '',
      'sessions/changes.session.json': shell(logged('changes', 'echo Hi'), stdout('Hello\n')),
      'sessions/diverges.session.json': shell(logged('diverges', 'exit 3'), exit({ code: 0 })),
      'sessions/passes.session.json': shell(logged('passes', 'echo same'), stdout('same\n')),
      'sessions/waits.session.json': shellWith({ skip: 'needs a printer' }, logged('waits', 'exit 1')),
    }),
  );
}

async function runIn(project: TestProject, args: string[]) {
  const temp = TestProject.create().root;
  const env = { ...process.env, ...UNSET, NO_COLOR: '1', TMPDIR: temp };
  const child = spawn(process.execPath, args, { cwd: project.root, env, stdio: ['ignore', 'pipe', 'pipe'] });
  const [out, errors] = await Promise.all([text(child.stdout), text(child.stderr), once(child, 'close')]);
  const log = project
    .read('log')
    .trim()
    .split('\n')
    .map((line) => line.split(' '));
  const workers = [...new Set(log.map(([, pid]) => Number(pid)))];
  await until(() => workers.every(hasEnded) && !readdirSync(temp).some((name) => name.startsWith('retake-')));
  return {
    status: child.exitCode,
    output: out + errors,
    replayed: [...new Set(log.map(([name]) => name))],
    workers,
  };
}

describe('testFixtures', () => {
  for (const [name, { files, args, filter, tally, diff }] of Object.entries(RUNNERS)) {
    it(`gives ${name} one case for each fixture, with one build and one worker`, async () => {
      const project = suite().write(files);
      const { status, output, replayed, workers } = await runIn(project, args);
      assert.ok(status, output);
      assert.match(output, tally);
      assert.match(output, diff);
      assert.match(output, /To accept the new text, run: retake bless sessions\/changes.session.json/);
      assert.match(output, /sessions\/diverges.session.json:\d+: diverged: .*3/);
      assert.match(output, /no fixture found in "nothing"/);
      assert.deepEqual(replayed, ['changes', 'diverges', 'passes']);
      assert.equal(workers.length, 1);
      assert.equal(project.read('builds'), 'build\n');
    });

    it(`replays only what the filter of ${name} leaves, and lets the process end`, async () => {
      const { status, output, replayed } = await runIn(suite().write(files), [...args, filter, 'passes']);
      assert.equal(status, 0, output);
      assert.deepEqual(replayed, ['passes']);
    });
  }

  /** The cases, by name, to be called as a runner would. */
  function casesIn({ root: cwd }: TestProject): Record<string, () => Promise<void>> {
    const cases: Record<string, () => Promise<void>> = {};
    library.testFixtures((name, body) => (cases[name] = body.bind({})), undefined, { cwd });
    return cases;
  }

  it('shares the build between cases that run at once, and can run a case again', async () => {
    const passes = shell('echo same', stdout('same\n'));
    const project = TestProject.create({
      'retake.jsonc': JSON.stringify({ build: ['sh', '-c', 'echo build >> builds'] }),
      'a.session.json': passes,
      'b.session.json': passes,
    });
    const cases = casesIn(project);
    await Promise.all(Object.values(cases).map((body) => body()));
    assert.equal(project.read('builds'), 'build\n');
    project.replace('b.session.json', 'echo same', 'printf same');
    await assert.rejects(async () => cases['b.session.json']?.(), {
      expected: /fixture\]\nsame\n$/,
      actual: /fixture\]\nsame\n\\ no newline at the end\n$/,
    });
  });

  it('fails every case of a build that failed, and shows no credential', async () => {
    const token = `ghp_${'aB3d'.repeat(9)}`;
    const cases = casesIn(
      TestProject.create({
        'built/retake.jsonc': JSON.stringify({ build: ['sh', '-c', 'echo no compiler; exit 1'] }),
        'built/a.session.json': shell('true'),
        'built/b.session.json': shell('true'),
        'token.session.json': shell(`printf 'key %s%s\\n' ghp_ ${token.slice(4)}`, stdout('key\n')),
      }),
    );
    for (const name of ['a', 'b'])
      await assert.rejects(async () => cases[`built/${name}.session.json`]?.(), /errored: [^]*no compiler/);
    await assert.rejects(
      async () => cases['token.session.json']?.(),
      ({ message, actual }: Error & { actual: string }) =>
        actual.includes('key ') && !(message + actual).includes(token),
    );
  });

  it('says what it needs first', () => {
    assert.throws(
      () => library.testFixtures(['sessions'] as never),
      /give your runner's "it" or "test" first/,
    );
  });
});
