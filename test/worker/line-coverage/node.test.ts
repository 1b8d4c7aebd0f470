import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { symlinkSync } from 'node:fs';
import { pathToFileURL } from 'node:url';
import { buildSync } from 'esbuild';
import { retake, verdicts, type Call, type JsonReport } from '../../support/cli';
import { cramFile, event, exit, fixtureText, run, shell, stdout } from '../../support/fixtures';
import { needsProgram } from '../../support/needs';
import { TestProject } from '../../support/project';
import { assertCounts, LCOV, namesUnder } from './lcov';

const SOURCES = {
  'app.mjs': `#!/usr/bin/env node
import { execFileSync } from 'node:child_process';
import { readdirSync, writeFileSync } from 'node:fs';
import 'dependency';

// A comment is no line of code.
const commands = { // 7
  environment() {
    console.log(Object.keys(process.env).filter((name) => /COVER|NODE_|PYTHONPATH/.test(name))); // 1
  },
  write() {
    writeFileSync('seen.txt', \`\${process.env.NODE_V8_COVERAGE} \${readdirSync(import.meta.dirname).includes('coverage')}\\n\`); // 1
  },
  parent() {
    execFileSync('node', [\`\${import.meta.dirname}/child.cjs\`], { env: { PATH: process.env.PATH } }); // 2
  },
  wait() {
    setInterval(() => {}, 1000); // 1
    console.log('waiting'); // 1
  },
  shy() {
    if (process.env.NODE_V8_COVERAGE) // 1
      process.exit(3); // 1
  },
  greet() {
    console.log('hello'); // 3
  },
  unused() {
    console.log('never'); // 0
  },
};
commands[process.argv[2]](); // 7
`,
  'child.cjs': '\ufeffif (process.argv[2]) // 2\r\n  console.log("é"); // 0\r\nreturn; // 2\r\n',
};

const app = (command: string, metadata: object, ...events: ReturnType<typeof event>[]) =>
  fixtureText({ format: 2, args: ['app', command], ...metadata }, ...events);

describe('line coverage of Node', () => {
  describe('in a project with every kind of fixture', () => {
    const project = TestProject.create({
      ...SOURCES,
      'node_modules/dependency/index.js': 'exports.a = 1;\n',
      'retake.jsonc': JSON.stringify({
        programs: { app: ['node', '${retake.root}/app.mjs'] },
        fixtures: ['*.session.json', '*.t'],
      }),
      'environment.session.json': app('environment', {}, stdout('[]\n')),
      'write.session.json': app(
        'write',
        { outputs: ['**'] },
        event('file', { path: 'seen.txt', text: 'undefined false\n' }),
      ),
      'steps.session.json': app('parent', {}, exit({ code: 0 }), run('app greet'), stdout('hello\n')),
      'transcript.t': cramFile('$ app parent', '$ app greet', 'hello'),
      'signal.session.json': app(
        'wait',
        { clock: 'running', clock_start_unix: 1 },
        stdout('waiting\n'),
        event('signal', { signal: 'terminated' }, 30_000),
        exit({ signal: 'SIGTERM' }),
      ),
      'shy.session.json': app('shy', {}),
      'changed.session.json': app('greet', {}, stdout('goodbye\n')),
      'skipped.session.json': app('unused', { skip: 'not today' }),
      'shell.session.json': shell('true'),
    });
    const atStart = namesUnder(project);
    let call: Call;
    before(async () => {
      call = await retake(project, ['run', '--coverage', '--json']);
    });

    it('gives the verdicts of a plain run, also where the program can tell that it is measured', () => {
      assert.deepEqual(verdicts(JSON.parse(call.stdout) as JsonReport), {
        'changed.session.json': 'changed',
        'environment.session.json': 'passed',
        'shell.session.json': 'passed',
        'shy.session.json': 'passed',
        'signal.session.json': 'passed',
        'skipped.session.json': 'skipped',
        'steps.session.json': 'passed',
        'transcript.t': 'passed',
        'write.session.json': 'passed',
      });
      assert.equal(call.status, 1);
    });

    it("counts the fixtures that reach each line of the project's own files", () => {
      assertCounts(project.read(LCOV), SOURCES);
    });

    it('names the fixtures whose lines are missing or in doubt', () => {
      assert.match(call.stderr, /1 fixture \(shell\.session\.json\) reached no line\./);
      assert.match(call.stderr, /1 fixture \(shy\.session\.json\) took another course/);
      assert.match(call.stderr, /The fixtures reach 12 of 14 lines \(85\.7%\) in 2 files\./);
    });

    it('leaves only the LCOV file', () => {
      assert.deepEqual(namesUnder(project), [...atStart, 'coverage', LCOV].sort());
    });

    it('writes what lcov reads', function () {
      needsProgram(this, 'lcov', '--version');
      const summary = execFileSync('lcov', ['--summary', LCOV], { cwd: project.root, encoding: 'utf8' });
      assert.match(summary, /12 of 14 lines/);
    });
  });

  it('follows the source maps of a bundle and of a loader, in a project behind a link', async () => {
    const sources = {
      'src/main.ts': `import { sign } from './sign';

interface Unused {
  name: string;
}
console.log(sign(Number(process.argv[2]))); // 2
`,
      'src/sign.ts': `export const sign = (n: number): string => { // 2
  if (n > 0) // 2
    return 'plus'; // 1
  if (n < 0) // 1
    return 'minus'; // 1
  return 'zero'; // 0
}
`,
    };
    const node = (...args: string[]) => ({ args: ['node', ...args] });
    const loader = pathToFileURL(require.resolve('tsx')).href;
    const real = TestProject.create({
      ...sources,
      'retake.jsonc': '{}',
      'package.json': '{"type": "module"}',
      'bundle.session.json': fixtureText(node('${retake.root}/dist/main.js', '1'), stdout('plus\n')),
      'loader.session.json': fixtureText(
        node('--import', loader, '${retake.root}/src/main.ts', '-1'),
        stdout('minus\n'),
      ),
    });
    const entryPoints = [real.path('src/main.ts')];
    buildSync({ entryPoints, outdir: real.path('dist'), bundle: true, format: 'esm', sourcemap: true });
    const outer = TestProject.create();
    symlinkSync(real.root, outer.path('link'));
    const { status, stderr } = await retake(outer, ['run', '--coverage-file', 'out.info', 'link']);
    assert.deepEqual([status, stderr], [0, '']);
    assertCounts(outer.read('out.info').replaceAll('SF:link/', 'SF:'), sources);
  });

  it('says why a run has no coverage, and leaves no older lines', async () => {
    const project = TestProject.create({ 'a.session.json': shell('true'), [LCOV]: 'SF:old.js\n' });
    const { status, stdout: report, stderr } = await retake(project, ['run', '--coverage']);
    assert.match(report, /1 passed/);
    assert.match(stderr, /^retake: no coverage: 1 fixture .* Node, Python and Go .* "programs"/);
    assert.deepEqual([status, project.read(LCOV)], [2, '']);
  });

  it('never writes over a fixture', async () => {
    const project = TestProject.create({ 'a.session.json': shell('true') });
    const { status, stderr } = await retake(project, ['run', '--coverage-file', 'a.session.json']);
    assert.match(stderr, /it is a fixture/);
    assert.deepEqual([status, project.read('a.session.json')], [2, shell('true')]);
  });

  it('never writes over a source file or another report', async () => {
    const project = TestProject.create({ 'a.session.json': shell('true'), 'main.js': 'mine\n' });
    const source = await retake(project, ['run', '--coverage-file', 'main.js']);
    assert.match(source.stderr, /something else than LCOV/);
    assert.deepEqual([source.status, project.read('main.js')], [2, 'mine\n']);
    const report = await retake(project, ['run', '--coverage-file', 'out', '--junit', './out']);
    assert.match(report.stderr, /that is the JUnit report/);
  });
});
