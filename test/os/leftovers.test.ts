import assert from 'node:assert/strict';
import { execFileSync, spawn } from 'node:child_process';
import { existsSync } from 'node:fs';
import { endLeftovers } from '../../src/os/leftovers';
import { resultFor, retake, retakeJson, type JsonReport } from '../support/cli';
import { event, exit, shellWith } from '../support/fixtures';
import { skipIfMissing } from '../support/needs';
import { hasEnded, pidsIn, until } from '../support/processes';
import { TestProject } from '../support/project';

/** Each waits until its child has become "sleep". */
const AWAIT = 'until [ "$(cat /proc/$(cat $F)/comm)" = sleep ]; do :; done 2>/dev/null';
const child = `sh -c 'echo $$ >$F; exec sleep 600'`;
const LEFT = {
  plain: `${child} &`,
  silent: `${child} >/dev/null 2>&1 &`,
  nohup: `nohup ${child} >/dev/null 2>&1 &`,
  group: `timeout 600 ${child} >/dev/null 2>&1 &`,
  session: `setsid ${child} >/dev/null 2>&1 &`,
  daemon: `(cd /; setsid sh -c "${child.replaceAll('$', '\\$')} &" >/dev/null 2>&1 </dev/null);`,
};
const TIDY = {
  pipeline: 'yes | head -n 1 | cat >/dev/null',
  waited: 'sleep 0 & wait',
  killed: 'sleep 600 >/dev/null 2>&1 & kill -9 $!',
};
/** All but those that stop a process, or that it ignores by default. */
const FATAL = Array.from({ length: 64 }, (_, index) => index + 1).filter(
  (number) => ![17, 18, 19, 20, 21, 22, 23, 28, 32, 33].includes(number),
);
const NAMES =
  'HUP INT QUIT ILL TRAP ABRT BUS FPE KILL USR1 SEGV USR2 PIPE ALRM TERM STKFLT - - - - - - - XCPU XFSZ VTALRM PROF - IO PWR SYS';

const LAUNCHERS = {
  'the forker': {},
  Node: { env: { RETAKE_NO_FORKER: '1' } },
  'a terminal': { metadata: { terminal: { cols: 80, rows: 24 } }, events: [event('screen', { lines: [] })] },
};

describe('the end of a program', () => {
  before(function () {
    skipIfMissing(this, process.platform === 'linux' ? undefined : 'this is not Linux');
  });

  for (const [launcher, way] of Object.entries(LAUNCHERS)) {
    describe(`on ${launcher}`, () => {
      const {
        metadata,
        env,
        events = [],
      }: { metadata?: object; env?: NodeJS.ProcessEnv; events?: ReturnType<typeof event>[] } = way;
      let project: TestProject;
      let report: JsonReport;
      const said = (name: string) =>
        report.problems.filter(({ file }) => file === `${name}.session.json`).map(({ message }) => message);
      const verdict = (name: string) => resultFor(report, `${name}.session.json`).verdict;

      before(async () => {
        project = TestProject.create();
        const add = (name: string, script: string, ending: Parameters<typeof exit>[0] = { code: 0 }) => {
          const all = { format: 2, env: { F: `\${retake.root}/${name}.pid` }, ...metadata };
          project.write({ [`${name}.session.json`]: shellWith(all, script, ...events, exit(ending)) });
        };
        for (const [name, script] of Object.entries(LEFT)) add(name, `${script} ${AWAIT}`);
        for (const [name, script] of Object.entries(TIDY)) add(name, script);
        for (const number of FATAL)
          add(`signal${number}`, `ulimit -c 0; kill -${number} $$`, {
            signal: `SIG${NAMES.split(' ')[number - 1] ?? number}`,
          });
        add('code', 'exit 162', { signal: 'SIG34' });
        add('death', 'kill -34 $$', { code: 162 });
        add('success', 'kill -34 $$');
        report = await retakeJson(project, ['run'], { env });
      });

      for (const name of Object.keys(LEFT)) {
        it(`names and ends a child that is left: ${name}`, async () => {
          assert.equal(verdict(name), 'passed');
          assert.match(said(name).join(), /still running when the program exited, and \w+ ended: "sleep"/);
          const pids = await pidsIn(project.path(`${name}.pid`));
          await until(() => pids.every(hasEnded));
        });
      }

      it('says nothing of children that have ended', () => {
        for (const name of Object.keys(TIDY))
          assert.deepEqual([verdict(name), said(name)], ['passed', []], name);
      });

      it('knows each signal that ends a process', () => {
        assert.deepEqual(
          FATAL.filter((number) => verdict(`signal${number}`) !== 'passed'),
          [],
        );
      });

      it('tells a real-time signal from any exit code', () => {
        assert.deepEqual(['code', 'death', 'success'].map(verdict), ['diverged', 'diverged', 'diverged']);
      });
    });
  }

  for (const [launcher, flags, env] of [
    ['the forker', [], {}],
    ['Node', [], { RETAKE_NO_FORKER: '1' }],
    ['a terminal', ['--terminal', '--unattended'], {}],
  ] as const) {
    it(`is told and stored by a recording on ${launcher}`, async () => {
      const project = TestProject.create();
      const command = ['sh', '-c', 'echo a; sleep 600 & kill -34 $$'];
      const { stdout, stderr } = await retake(
        project,
        ['record', 'a.session.json', ...flags, '--', ...command],
        { env },
      );
      assert.match(
        stdout + stderr,
        /a child was still running when the program exited, and was ended: "sleep"/,
      );
      assert.match(project.read('a.session.json'), /"signal": "SIG34"/);
    });
  }

  it('leaves alone what a person has started in the scratch folder', async () => {
    const script = 'pwd >$R/new; mv $R/new $R/where; until [ -e $R/go ]; do sleep 0.02; done';
    const project = TestProject.create({
      'a.session.json': shellWith({ env: { R: '${retake.root}' } }, script),
    });
    const run = retakeJson(project, ['run']);
    await until(() => existsSync(project.path('where')));
    const options = { cwd: project.read('where').trim(), env: { ...process.env, F: project.path('pid') } };
    execFileSync('sh', ['-c', `${LEFT.session} ${AWAIT}`], options);
    const pid = Number(project.read('pid'));
    try {
      project.write({ go: '' });
      const { status, problems } = await run;
      assert.deepEqual([status, problems, hasEnded(pid)], [0, [], false]);
    } finally {
      process.kill(pid, 'SIGKILL');
    }
  });

  it('leaves alone a session that has got the id of a past command', async () => {
    const other = spawn('sh', ['-c', 'sleep 600 & echo $!'], { detached: true });
    const pid = await new Promise<number>((resolve) =>
      other.stdout.once('data', (text) => resolve(Number(text))),
    );
    const started = { pid: other.pid ?? assert.fail(), work: TestProject.create().path('work') };
    const spared = endLeftovers({ ...started, isPast: true });
    assert.deepEqual([spared, endLeftovers(started).length > 0], [[], true]);
    await until(() => hasEnded(pid));
  });

  it("keeps a setup command's daemon for the program, and then ends it", async () => {
    const setup = [
      ['sh', '-c', `${LEFT.session} ${AWAIT}`],
      ['sh', '-c', 'sleep 600 &'],
    ];
    const metadata = { setup, env: { F: '${retake.root}/pid' } };
    const alive = 'grep -q "^State:.S" /proc/$(cat $F)/status';
    const project = TestProject.create({ 'a.session.json': shellWith(metadata, alive) });
    const { status, problems } = await retakeJson(project, ['run']);
    assert.deepEqual([status, problems.length], [0, 1]);
    assert.match(problems[0]?.message ?? '', /still running when setup "sh -c 'sleep 600 &'" exited/);
    const pids = await pidsIn(project.path('pid'));
    await until(() => pids.every(hasEnded));
  });
});
