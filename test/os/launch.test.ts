import assert from 'node:assert/strict';
import { existsSync } from 'node:fs';
import { checkCases } from '../support/cases';
import type { Case } from '../support/cases';
import { retakeJson } from '../support/cli';
import { exit, fixtureText, shell, shellWith, stderr, stdin, stdout } from '../support/fixtures';
import { skipIfMissing } from '../support/needs';
import { WORKER_PID } from '../support/processes';
import { TestProject } from '../support/project';

const ODD = ['', 'a b', '$(x) `y` \\ \' "', 'ü\n', ''];
const LONG = 'x\n'.repeat(100_000);

const ALIKE: Record<string, Case> = {
  'keeps arguments text': [
    fixtureText({ args: ['printf', '[%s]', ...ODD] }, stdout(ODD.map((arg) => `[${arg}]`).join(''))),
    'passed',
  ],
  'keeps variables text': [
    shellWith(
      { env: { A: '', B: ODD[2] } },
      'printf "[$A][%s][${C-unset}]" "$B"',
      stdout(`[][${ODD[2] ?? ''}][unset]`),
    ),
    'passed',
  ],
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
  'feeds more than a pipe holds': [shell('cat', stdin(LONG), stdout(LONG)), 'passed'],
  'lets a program leave its input unread': [shell('true', stdin(LONG)), 'passed'],
  'does not wait for a child that keeps the output open': [
    shell('sleep 600 & echo a', stdout('a\n')),
    'passed',
  ],
  'names a missing interpreter': [
    fixtureText({ args: ['${retake.root}/odd'] }),
    'errored',
    /its interpreter/,
  ],
};
const files = { odd: '#!/no/such/thing\n' };

describe('starting programs', () => {
  describe('by Node', () => checkCases(ALIKE, { files, env: { RETAKE_NO_FORKER: '1' } }));

  describe('by the forker', () => {
    before(function () {
      skipIfMissing(
        this,
        process.platform === 'linux' && existsSync('/usr/bin/perl') ? undefined : 'there is no Perl on Linux',
      );
    });
    const cases: Record<string, Case> = {
      ...ALIKE,
      'sees a real-time signal': [shell('kill -40 $$'), 'diverged', /is ended by SIG40/],
      'ignores and blocks no signal': [
        fixtureText(
          { args: ['grep', '-E', '^Sig(Ign|Blk)', '/proc/self/status'] },
          stdout('SigBlk:\t0000000000000000\nSigIgn:\t0000000000000000\n'),
        ),
        'passed',
      ],
      'errors a fixture that kills it': [
        shell('kill -9 $PPID; sleep 600'),
        'errored',
        /process that starts programs died/,
      ],
    };
    describe('from its queue', () => checkCases(cases, { files }));
    describe('attended, as after a setup', () => checkCases(cases, { files, config: { setup: [['true']] } }));
  });

  it('blames only the fixture that kills its worker, also within a batch', async () => {
    const names = Array.from({ length: 120 }, (_, index) => `${100 + index}.session.json`);
    const project = TestProject.create(Object.fromEntries(names.map((name) => [name, shell('true')])));
    project.write({ '140.session.json': shell(`kill -9 ${WORKER_PID}; sleep 600`) });
    const { results } = await retakeJson(project, ['run', '--jobs', '1']);
    const failed = results.filter(({ verdict }) => verdict !== 'passed');
    assert.deepEqual([results.length, failed.map(({ fixture }) => fixture)], [120, ['140.session.json']]);
  });
});
