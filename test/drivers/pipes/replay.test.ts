import assert from 'node:assert/strict';
import { checkCases } from '../../support/cases';
import { resultFor, retake, retakeJson, verdicts } from '../../support/cli';
import { event, exit, fixtureText, shell, shellWith, stderr, stdin, stdout } from '../../support/fixtures';
import { hasEnded, pidsIn, until } from '../../support/processes';
import { TestProject } from '../../support/project';

const MIB = 1024 * 1024;
const bytes = (...values: number[]) => ({ base64: Buffer.from(values).toString('base64') });

describe('a replay on pipes', () => {
  describe('verdicts', () => {
    const secondTime = (name: string, action: string) =>
      `f='\${retake.root}/${name}'; if [ -e "$f" ]; then ${action}; else : >"$f"; echo new; fi`;
    checkCases({
      'passes the same text, however it is split': [
        shell('echo a; echo b', stdout('a'), stdout('\nb\n')),
        'passed',
      ],
      'is changed by other text': [shell('echo new', stdout('old\n')), 'changed', /^-old\n\+new$/m],
      'is changed by text on the other stream': [shell('echo a >&2', stdout('a\n')), 'changed'],
      'is unstable if the text never repeats': [shell('echo $$', stdout('0\n')), 'unstable', /Add a mask/],
      'is unstable if only the second replay passes': [
        shell(secondTime('a', 'echo old'), stdout('old\n')),
        'unstable',
      ],
      'diverges if only the second replay fails': [
        shell(secondTime('b', 'exit 1'), stdout('old\n')),
        'diverged',
      ],
      'diverges when a success fails': [shell('exit 2'), 'diverged', /succeeded when recorded, now exits 2/],
      'diverges on another exit code': [
        shell('exit 2', exit({ code: 1 })),
        'diverged',
        /exited 1 .* exits 2/,
      ],
      'diverges when a failure becomes a crash with the same code': [
        shell(
          `printf 'Traceback (most recent call last):\\n  File "a.py", line 1\\n' >&2; exit 1`,
          stderr('usage\n'),
          exit({ code: 1 }),
        ),
        'diverged',
        /traceback/,
      ],
      'diverges on a broken expectation, though the text is as recorded': [
        shellWith({ expect: { absent: ['WARN'] } }, 'echo WARN', stdout('WARN\n')),
        'diverged',
      ],
      'errors on a missing program': [
        fixtureText({ args: ['no-such-program'] }),
        'errored',
        /\.session\.json:3: program "no-such-program" not found\. Map/,
      ],
      'skips with the reason given': [
        shellWith({ skip: 'needs a printer' }, 'exit 1'),
        'skipped',
        /needs a printer/,
      ],
    });
  });

  describe('streams', () => {
    checkCases({
      'writes stdin in order, then closes it': [
        shell('cat', stdin('a\n'), stdin('b'), stdout('a\nb')),
        'passed',
      ],
      'gives EOF to a new prompt': [shell('read x || echo EOF'), 'changed', /\+EOF/],
      'carries bytes that are not UTF-8': [
        shell('cat', event('stdin', bytes(0xff, 0)), event('stdout', bytes(0xff, 0))),
        'passed',
      ],
      'tells one such byte from another': [
        shell(String.raw`printf '\376\000'`, event('stdout', bytes(0xff, 0))),
        'changed',
        /-‹FF›␀[^]*\+‹FE›␀/,
      ],
      'writes more than a pipe holds': [
        shell('wc -c | tr -d " "', stdin('x'.repeat(MIB)), stdout(`${MIB}\n`)),
        'passed',
      ],
      'lets a program ignore its input': [shell('true', stdin('x'.repeat(MIB))), 'passed'],
      'lets a program open /dev/stdin, /dev/stdout and /dev/stderr': [
        shell('cat /dev/stdin >/dev/stdout; echo b >/dev/stderr', stdin('a\n'), stdout('a\n'), stderr('b\n')),
        'passed',
      ],
      'ends a pipeline by SIGPIPE, as a shell would': [shell('yes | head -n 1', stdout('y\n')), 'passed'],
      'shows a missing final newline': [
        shell('printf x', stdout('x\n')),
        'changed',
        /-x\n\+x\n\\ no newline/,
      ],
      'shows a carriage return': [
        shell(String.raw`printf '1%%\r9%%\n'`, stdout('1%\n9%\n')),
        'changed',
        /\+1%␍9%/,
      ],
    });

    it('never flakes on the order of two streams', async () => {
      const fixture = shell('echo a; echo b >&2; echo c', stdout('a\n'), stderr('b\n'), stdout('c\n'));
      const files = Object.fromEntries(Array.from({ length: 100 }, (_, n) => [`${n}.session.json`, fixture]));
      const report = await retakeJson(TestProject.create(files), ['run']);
      assert.deepEqual(Object.values(verdicts(report)), Array<string>(100).fill('passed'));
    });

    it('does not wait for a background child that holds stdout, and ends it', async () => {
      const project = TestProject.create({
        'a.session.json': shell("sleep 600 & echo $! >'${retake.root}/pid'; echo done", stdout('done\n')),
      });
      assert.deepEqual(verdicts(await retakeJson(project, ['run'])), { 'a.session.json': 'passed' });
      const pids = await pidsIn(project.path('pid'));
      await until(() => pids.every(hasEnded));
    });
  });

  describe('limits', () => {
    checkCases({
      'times out a program that ignores SIGTERM': [
        shellWith({ timeout_ms: 100 }, "trap '' TERM; sleep 600 & wait"),
        'errored',
        /timed out after 100 ms.*"timeout_ms" in the fixture/,
      ],
      'stops endless stdout': [shell('yes'), 'errored', /limit of 16 MiB on stdout/],
      'stops one byte past the limit on stderr': [
        shell(`head -c ${16 * MIB + 1} /dev/zero >&2`),
        'errored',
        /limit of 16 MiB on stderr/,
      ],
      'takes output up to the limit': [
        shellWith({ setup: [['head', '-c', `${16 * MIB}`, '/dev/zero']] }, 'true'),
        'passed',
      ],
      'refuses output files that pass the limit together': [
        shellWith({ outputs: ['*'] }, `for name in a b c d e; do head -c ${15 * MIB} /dev/zero >$name; done`),
        'errored',
        /together they are larger than the limit of 64 MiB/,
      ],
      'refuses an output file past the limit': [
        shellWith({ outputs: ['big'] }, `head -c ${16 * MIB + 1} /dev/zero >big`),
        'errored',
        /"big" is larger than the limit/,
      ],
    });
    describe('in the config', () => {
      checkCases(
        {
          'apply to the program': [
            shell('sleep 600'),
            'errored',
            /after 50 ms.*"timeoutMs" in retake\.jsonc/,
          ],
          'apply to setup': [
            shellWith({ setup: [['sleep', '600']] }, 'true'),
            'errored',
            /setup "sleep 600" timed out/,
          ],
          'yield to the fixture': [shellWith({ timeout_ms: 50_000 }, 'sleep 0.2'), 'passed'],
        },
        { config: { timeoutMs: 50 } },
      );
    });
  });

  describe('what it cannot replay', () => {
    checkCases({
      gRPC: [
        shell('true', event('grpc', { method: '/a.B/C', event: 'request' })),
        'errored',
        /"grpc" events cannot/,
      ],
      HTTP: [
        shell('true', event('http', { event: 'request', method: 'GET', path: '/' })),
        'errored',
        /"http" events cannot/,
      ],
      'an unknown kind': [shell('true', event('stdot', {})), 'errored', /"stdot" events cannot/],
      'a peer': [shell(": '${peer.api.url}'"), 'errored', /needs a peer/],
    });
  });

  describe('programs', () => {
    const programs = {
      greet: ['sh', '${retake.root}/greet.sh', 'hello'],
      tool: ['bin/tool'],
      plain: ['./greet.sh'],
      orphan: ['bin/orphan'],
      unbuilt: ['bin/unbuilt'],
      self: ['bin/link'],
    };
    const files = {
      'greet.sh': 'echo "$@"',
      'bin/tool': '#!/bin/sh\necho tool',
      'bin/orphan': '#!/no/such/shell\n',
    };
    const linking = ['ln', '-s', process.execPath, 'bin/link'];
    checkCases(
      {
        'are mapped by base name, with arguments as text': [
          fixtureText({ args: ['/opt/old/greet', '$HOME *', '', 'é'] }, stdout('hello $HOME *  é\n')),
          'passed',
        ],
        'are found from the root': [fixtureText({ args: ['tool'] }, stdout('tool\n')), 'passed'],
        'can find themselves by their name': [
          fixtureText({ args: ['self', '-p', 'process.argv0'] }, stdout('${retake.root}/bin/link\n')),
          'passed',
        ],
        'must be executable': [fixtureText({ args: ['plain'] }), 'errored', /chmod \+x/],
        'must have their interpreter': [fixtureText({ args: ['orphan'] }), 'errored', /"#!" line/],
        'must exist': [fixtureText({ args: ['unbuilt'] }), 'errored', /Build it, or correct "unbuilt"/],
        'are not inherited from Object': [
          fixtureText({ args: ['constructor'] }),
          'errored',
          /Map "constructor"/,
        ],
      },
      { config: { programs, build: linking }, files },
    );

    it('are named in the report, with what was put before the arguments', async () => {
      const project = TestProject.create({
        ...files,
        'retake.jsonc': JSON.stringify({ programs: { greet: ['/bin/sh', '${retake.root}/greet.sh'] } }),
        'a.session.json': fixtureText({ args: ['greet', 'you'] }, stdout('you\n')),
        'b.session.json': fixtureText(
          { args: ['./t'], files: { t: { from: 'bin/tool' } } },
          stdout('tool\n'),
        ),
      });
      const { executable, leadingArgs } = resultFor(await retakeJson(project, ['run']), 'a.session.json');
      assert.deepEqual([executable, leadingArgs], ['/bin/sh', [project.path('greet.sh')]]);
      assert.deepEqual((await retake(project, ['run'])).stdout.match(/^Ran .*/gm), [
        'Ran ${retake.work}/t',
        `Ran /bin/sh ${project.path('greet.sh')}`,
      ]);
    });
  });
});
