import type { Case } from '../support/cases';
import { exit, fixtureText, node, nodeWith, stderr, stdin, stdout } from '../support/fixtures';

export const ODD = ['', 'a b', '$(x) `y` \\ \' "', 'ü\n', '%A% ^&', 'c:\\d e\\', ''];
export const LONG = 'x\n'.repeat(100_000);

const CAT = 'process.stdin.pipe(process.stdout)';
const HANG = 'setInterval(() => {}, 1000)';

/** What every launcher does, on every platform. The project needs `LAUNCHER_FILES`. */
export const EVERYWHERE: Record<string, Case> = {
  'keeps arguments text': [
    fixtureText(
      { args: ['node', '-p', 'JSON.stringify(process.argv.slice(2))', 'first', ...ODD] },
      stdout(`${JSON.stringify(ODD)}\n`),
    ),
    'passed',
  ],
  'keeps variables text': [
    nodeWith(
      { env: { A: '', B: ODD[2] } },
      'const { A, B, C } = process.env; console.log(JSON.stringify([A, B, C]))',
      stdout(`${JSON.stringify(['', ODD[2], undefined])}\n`),
    ),
    'passed',
  ],
  'feeds more than a pipe holds': [node(CAT, stdin(LONG), stdout(LONG)), 'passed'],
  'lets a program leave its input unread': [node('0', stdin(LONG)), 'passed'],
  'does not wait for a child that keeps the output open': [
    node(
      `child_process.spawn(process.execPath, ['-e', '${HANG}'], { stdio: 'inherit' }).unref(); console.log('a')`,
      stdout('a\n'),
    ),
    'passed',
  ],
  'names a missing interpreter': [
    fixtureText({ args: ['${retake.root}/odd'] }),
    'errored',
    /its interpreter/,
  ],
  'starts a script by its "#!" line': [
    fixtureText({ args: ['${retake.root}/script', 'a b'] }, stdout('a b\n')),
    'passed',
  ],
  'names a missing program': [
    fixtureText({ args: ['no-such-program'] }),
    'errored',
    /"no-such-program" not found/,
  ],
  'starts in the scratch folder': [node('console.log(process.cwd())', stdout('${retake.work}\n')), 'passed'],
  'closes the input where there is none': [node(CAT), 'passed'],
  'joins input that was recorded in pieces': [node(CAT, stdin('a'), stdin('b\n'), stdout('ab\n')), 'passed'],
  'keeps large output apart on both streams': [
    node(
      String.raw`for (const to of [process.stdout, process.stderr]) to.write('x\n'.repeat(100000))`,
      stdout(LONG),
      stderr(LONG),
    ),
    'passed',
  ],
  'stops at the limit on output': [
    node(`const more = () => process.stdout.write('y'.repeat(1 << 20), more); more()`),
    'errored',
    /limit of 16 MiB on stdout/,
  ],
  'gives the exit code': [node('process.exit(3)', exit({ code: 0 })), 'diverged', /now exits 3/],
  'times out': [nodeWith({ timeout_ms: 200 }, HANG), 'errored', /timed out after 200 ms/],
  'replays changed text again': [node('console.log("new")', stdout('old\n')), 'changed', /stdout changed/],
  'tells unsteady text': [node('console.log(Math.random())', stdout('0\n')), 'unstable', /differed/],
};

export const LAUNCHER_FILES = {
  odd: '#!/no/such/thing\n',
  script: '#!/usr/bin/env node\nconsole.log(process.argv[2]);\n',
};
