import assert from 'node:assert/strict';
import { existsSync, readdirSync } from 'node:fs';
import { hasForker } from '../../src/os/forker';
import { checkCases, type Case } from '../support/cases';
import { retakeJson, startRetake } from '../support/cli';
import { event, exit, fixtureText, shell, shellWith, stderr, stdin, stdout } from '../support/fixtures';
import { skipIfMissing } from '../support/needs';
import { hasEnded, pidsIn, until, WORKER_PID } from '../support/processes';
import { REPOSITORY, TestProject } from '../support/project';
import { EVERYWHERE, LAUNCHER_FILES, LONG } from './launcher-cases';

const DAY_MS = 86_400_000;
/* With a day recorded and a day allowed, a replay that waited for either would outlast the test. */
const patient = { timeout_ms: DAY_MS };
const signal = (name: string) => event('signal', { signal: name }, DAY_MS);
const WAIT = 'while :; do sleep 600 & wait; done';
const BYE = "trap 'echo bye; exit 0' INT";

const POSIX: Record<string, Case> = {
  'tells a signal from its exit code': [
    shell('kill -TERM $$', exit({ code: 143 })),
    'diverged',
    /is ended by SIGTERM/,
  ],
  'tells an exit code from its signal': [
    shell('exit 143', exit({ signal: 'SIGTERM' })),
    'diverged',
    /now exits 143/,
  ],
  'leaves SIGPIPE fatal': [shell('kill -PIPE $$', exit({ signal: 'SIGPIPE' })), 'passed'],
  'leaves SIGFPE fatal': [shell('ulimit -c 0; kill -FPE $$', exit({ signal: 'SIGFPE' })), 'passed'],
  'gives a script with no "#!" line to the shell': [
    fixtureText(
      {
        args: ['./bare', 'x'],
        env: { A: 'b=c' },
        files: { bare: { lines: ['echo $1 $A ${PWD##*/}\n'], mode: '755' } },
      },
      stdout('x b=c work\n'),
    ),
    'passed',
  ],
  'makes a group': [shell('test $(ps -o pgid= -p $$) = $$'), 'passed'],
  'passes on no descriptor of its own': [
    shell('for n in 3 4 5 6 7 8 9; do (: >&$n) 2>/dev/null && echo $n; done; true'),
    'passed',
  ],
  'gives streams that can be opened': [
    shell('cat /dev/stdin >/dev/stdout; echo e >/dev/stderr', stdin('i'), stdout('i'), stderr('e\n')),
    'passed',
  ],
  'fixes the umask': [shell('umask', stdout('0022\n')), 'passed'],
  'gives pipes, and not sockets': [
    shell('test -p /dev/stdin && test -p /dev/stdout && test -p /dev/stderr'),
    'passed',
  ],
  'feeds pieces larger than a pipe around a signal': [
    shellWith(
      patient,
      `trap '' HUP; echo ready; wc -l | tr -d ' '`,
      stdin(LONG),
      stdout('ready\n'),
      signal('SIGHUP'),
      stdin(LONG),
      stdout('200000\n'),
    ),
    'passed',
  ],
  'outlives a program that kills its own group': [shell('kill -9 0'), 'diverged', /SIGKILL/],
};

const ONLY_ON_LINUX: Record<string, Case> = {
  'sees a real-time signal': [shell('kill -40 $$'), 'diverged', /is ended by SIG40/],
  'ignores and blocks no signal': [
    fixtureText(
      { args: ['grep', '-E', '^Sig(Ign|Blk)', '/proc/self/status'] },
      stdout('SigBlk:\t0000000000000000\nSigIgn:\t0000000000000000\n'),
    ),
    'passed',
  ],
};

const RECORDED_SIGNALS: Record<string, Case> = {
  'go once the output before them has appeared': [
    shellWith(
      patient,
      `sleep 0.5; ${BYE}; echo ready; ${WAIT}`,
      stdout('ready\n'),
      signal('interrupt'),
      stdout('bye\n'),
    ),
    'passed',
  ],
  'make a program diverged that no longer waits for them': [
    shellWith(patient, 'echo ready', stdout('ready\n'), signal('interrupt')),
    'diverged',
    /now ends by itself, before the recorded signal "interrupt"/,
  ],
  'wait for output that follows a masked line': [
    shellWith(
      { ...patient, masks: [{ pattern: 'pid \\d+' }] },
      `echo pid $$; sleep 0.5; ${BYE}; echo ready; ${WAIT}`,
      stdout('pid 0\nready\n'),
      signal('interrupt'),
      stdout('bye\n'),
    ),
    'passed',
  ],
  'go once the program is idle, if that output differs': [
    shellWith(
      patient,
      `${BYE}; echo listening; ${WAIT}`,
      stdout('ready\n'),
      signal('interrupt'),
      stdout('bye\n'),
    ),
    'changed',
    /-ready\n\+listening\n bye/,
  ],
  'go once the program is idle, if there is none': [
    shellWith(patient, `${BYE}; ${WAIT}`, signal('interrupt'), stdout('bye\n')),
    'passed',
  ],
  'go to a program that is never idle': [
    shell('while :; do :; done', event('signal', { signal: 'terminated' }), exit({ signal: 'SIGTERM' })),
    'passed',
  ],
  'go to the whole group': [
    shellWith(
      patient,
      `trap : INT; sh -c 'echo ready; exec sleep 600'; echo $?`,
      stdout('ready\n'),
      signal('interrupt'),
      stdout('130\n'),
    ),
    'passed',
  ],
  'keep their order with stdin': [
    shellWith(
      patient,
      `trap 'echo hup; read x; echo "$x"; exit 0' HUP; echo ready; ${WAIT}`,
      stdout('ready\n'),
      signal('SIGHUP'),
      stdin('later\n'),
      stdout('hup\nlater\n'),
    ),
    'passed',
  ],
  'can end the program': [
    shellWith(patient, 'exec sleep 600', signal('interrupt'), exit({ signal: 'interrupt' })),
    'passed',
  ],
  'tell death from exit 130': [
    shellWith(patient, 'exec sleep 600', signal('interrupt'), exit({ code: 130 })),
    'diverged',
    /exited 130 when recorded, now is ended by SIGINT/,
  ],
  'tell exit 130 from death': [shell('exit 130', exit({ signal: 'interrupt' })), 'diverged', /now exits 130/],
  'tell death from an ordinary failure': [
    shell('kill -KILL $$', exit({ run_error: 'failed' })),
    'diverged',
    /SIGKILL/,
  ],
};

const IS_LINUX = process.platform === 'linux';

interface Way {
  env: NodeJS.ProcessEnv;
  /** Why it cannot be tried here. */
  missing(): Promise<string | undefined> | string | undefined;
  /** What a message calls a child that is left. */
  leftChild: RegExp;
  /** The cases that end otherwise, by title. */
  except?: Record<string, Case>;
}

const WAYS: Record<string, Way> = {
  'the forker': {
    env: {},
    missing: async () => ((await hasForker()) ? undefined : 'there is no Perl on Linux'),
    leftChild: /ended: "(sleep|sh)"/,
  },
  'Node on pipes': {
    env: { RETAKE_NO_FORKER: '1' },
    missing: () => (IS_LINUX ? undefined : 'this is not Linux'),
    leftChild: /ended: "(sleep|sh)"/,
  },
  'Node as on macOS': {
    env: IS_LINUX ? { NODE_OPTIONS: `--require "${REPOSITORY}/test/os/as-macos.cjs"` } : {},
    missing: () => undefined,
    // Names are read from /proc.
    leftChild: /ended: a child/,
    except: IS_LINUX
      ? {
          // Without /proc, Node reports it as exit 0. Neither macOS nor Windows has such signals.
          'sees a real-time signal': [shell('kill -40 $$'), 'passed'],
        }
      : {},
  },
};

const many = (count: number, text: (index: number) => string) =>
  Object.fromEntries(
    Array.from({ length: count }, (_, index) => [`${100 + index}.session.json`, text(index)]),
  );
const withRoot = { 'retake.jsonc': JSON.stringify({ env: { ROOT: '${retake.root}' } }) };

for (const [name, way] of Object.entries(WAYS)) {
  describe(`a program that is started by ${name}`, () => {
    const { env, except, leftChild } = way;
    const runInTurn = (project: TestProject) => retakeJson(project, ['run', '--jobs', '1'], { env });
    before(async function () {
      skipIfMissing(this, await way.missing());
    });

    describe('its launcher', () =>
      checkCases(
        { ...EVERYWHERE, ...POSIX, ...(IS_LINUX && ONLY_ON_LINUX), ...except },
        { env, files: LAUNCHER_FILES },
      ));
    describe('recorded signals', () => checkCases(RECORDED_SIGNALS, { env }));

    it('runs alone and in order, with its own streams, in folders that are new', async () => {
      const script = (index: number) =>
        `mkdir "$ROOT/lock" && echo ${index} >>"$ROOT/log" && rmdir "$ROOT/lock"; cat; find . | sort >&2; ` +
        `ls -ld . "$HOME" "$TMPDIR" | cut -c1-10 >&2; ` +
        (['touch left "$HOME/left"', 'touch "$TMPDIR/left"', 'chmod 500 . "$HOME"', 'rmdir "$HOME"'][
          index % 6
        ] ?? '');
      const seen = stderr(`.\n./.home\n./.tmp\n${'drwxr-xr-x\n'.repeat(3)}`);
      const fixtures = many(18, (index) => shell(script(index), stdin(`${index}`), stdout(`${index}`), seen));
      const project = TestProject.create({ ...withRoot, ...fixtures });
      const { results } = await runInTurn(project);
      assert.deepEqual(
        results.map(({ verdict }) => verdict),
        Array(18).fill('passed'),
      );
      assert.equal(project.read('log'), Array.from({ length: 18 }, (_, index) => `${index}\n`).join(''));
    });

    it('has the child that it leaves ended, and is warned of it', async () => {
      const project = TestProject.create({
        ...withRoot,
        'a.session.json': shell('sleep 600 & echo $! >"$ROOT/pids"'),
      });
      const { status, problems } = await runInTurn(project);
      assert.equal(status, 0);
      assert.match(problems.map(({ message }) => message).join(), leftChild);
      const pids = await pidsIn(project.path('pids'));
      await until(() => pids.every(hasEnded));
    });

    it('ends with its children when the run is cancelled, and no other starts', async () => {
      const first = shell('sleep 600 & echo $$ $! >"$ROOT/pids"; wait');
      const fixtures = many(5, (index) => (index === 0 ? first : shell('touch "$ROOT/ran"')));
      const [project, temp] = [TestProject.create({ ...withRoot, ...fixtures }), TestProject.create()];
      const { child, done } = startRetake(project, ['run', '--jobs', '1'], {
        env: { ...env, TMPDIR: temp.root },
      });
      const pids = await pidsIn(project.path('pids'));
      child.kill('SIGINT');
      assert.match((await done).stdout, /5 skipped/);
      await until(() => pids.every(hasEnded));
      assert.deepEqual([existsSync(project.path('ran')), readdirSync(temp.root)], [false, []]);
    });

    it('alone is blamed if it kills its parent or its worker, also within a batch', async () => {
      const killers: Record<number, string> = { 10: '$PPID', 20: WORKER_PID };
      const project = TestProject.create(
        many(60, (index) => shell(killers[index] ? `kill -9 ${killers[index]}; sleep 5` : 'true')),
      );
      const { results } = await runInTurn(project);
      const failed = results.filter(({ verdict }) => verdict !== 'passed');
      assert.equal(results.length, 60);
      assert.deepEqual(
        failed.map(({ fixture }) => fixture),
        ['110.session.json', '120.session.json'],
      );
      assert.match(
        failed[0]?.reason ?? '',
        name === 'the forker' ? /process that starts programs died/ : /worker process died/,
      );
    });
  });
}
