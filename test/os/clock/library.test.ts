import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { readdirSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { checkCases, type Case } from '../../support/cases';
import { retakeJson, verdicts } from '../../support/cli';
import { frozen, LEAP_DAY, running } from '../../support/clock';
import { fixtureText, run, shellWith, stdout } from '../../support/fixtures';
import { needsProgram } from '../../support/needs';
import { TestProject } from '../../support/project';

const IN_2100 = 4_102_444_800;

const PYTHON = `
import asyncio, datetime, multiprocessing, os, threading, time
begun = time.monotonic()
time.sleep(0.05)
threading.Event().wait(0.05)
multiprocessing.Semaphore(0).acquire(timeout=0.05)
asyncio.run(asyncio.sleep(0.05))
open('new', 'w').close()
print(datetime.datetime.now(), time.time_ns(), os.stat('new').st_mtime, time.monotonic() - begun > 0.19)`;

const passes = (metadata: Record<string, unknown>, script: string, printed: string): Case => [
  shellWith(metadata, script, stdout(printed)),
  'passed',
];

describe('the clock on Linux', () => {
  const built = TestProject.create();
  before(function () {
    for (const program of ['cc', 'git', 'python3', 'perl']) needsProgram(this, program, '--version');
    execFileSync('cc', ['-w', '-pthread', '-o', built.path('waits'), path.join(__dirname, 'waits.c')]);
  });
  const waits = (metadata: Record<string, unknown>) => passes(metadata, built.path('waits'), 'waited\n');

  checkCases(
    {
      'holds for shell tools': passes(
        frozen(),
        `date +%FT%T.%N; sleep 0.05; perl -le 'print time'; bash -c 'echo $EPOCHSECONDS'; timeout 0.05 sleep 60; echo $?`,
        `2020-02-29T12:00:00.000000000\n${LEAP_DAY}\n${LEAP_DAY}\n124\n`,
      ),
      'holds for git, which still sees an edit of the same size': passes(
        frozen(),
        'git init -q -b main r && cd r && echo 1 >a && git add a && git -c user.name=A -c user.email=a@a.test commit -qm a && echo 2 >a && git log --format=%aI%n%cr | cut -c-19 && git status -s',
        '2020-02-29T12:00:00\n0 seconds ago\n M a\n',
      ),
      'holds for Python, whose waits still take their time': [
        fixtureText(
          { ...frozen(), args: ['python3', '-c', PYTHON] },
          stdout(`2020-02-29 12:00:00 ${LEAP_DAY}000000000 ${LEAP_DAY}.0 True\n`),
        ),
        'passed',
      ],
      'holds for setup commands': passes(
        { ...frozen(), setup: [['sh', '-c', 'date +%F >day']] },
        'cat day',
        '2020-02-29\n',
      ),
      'keeps deadlines when frozen in the past': waits(frozen()),
      'keeps deadlines when frozen in the future': waits(frozen(IN_2100)),
      'keeps deadlines when running in the past': waits(running()),
      'keeps deadlines when running in the future': waits(running(IN_2100)),
      'runs on from step to step': [
        shellWith(
          running(),
          'sleep 0.2; date +%s%3N >then',
          run(`now=$(date +%s%3N); echo $((now >= $(cat then))) $((now >= ${LEAP_DAY}200)); date +%F`),
          stdout('1 1\n2020-02-29\n'),
        ),
        'passed',
      ],
      'dates the files of the run, and not those that are given a date': passes(
        frozen(),
        'touch new; touch -d 2001-01-01 old; touch -d 2200-01-01 ahead; for f in . new old ahead; do date -r $f +%F; done; stat -c %Y new',
        `2020-02-29\n2020-02-29\n2001-01-01\n2200-01-01\n${LEAP_DAY}\n`,
      ),
      'keeps the order of files when running': passes(
        running(),
        'touch a; sleep 0.05; touch b; [ b -nt a ] && date -r b +%F',
        '2020-02-29\n',
      ),
      'starts on the first day of 2026 if the fixture names no instant': passes(
        { format: 2, clock: 'frozen' },
        'date +%FT%T; echo $SOURCE_DATE_EPOCH ${retake.clock}',
        '2026-01-01T00:00:00\n1767225600 2026-01-01T00:00:00Z\n',
      ),
    },
    { config: { timeoutMs: 60_000 } },
  );

  it('is compiled once for several workers, again when it is damaged, and not in a path with a space', async () => {
    const dated = shellWith(frozen(), 'date +%F', stdout('2020-02-29\n'));
    const project = TestProject.create({ 'a.session.json': dated, 'b.session.json': dated, 'tmp/.keep': '' });
    const env = { XDG_CACHE_HOME: project.path('my cache'), TMPDIR: project.path('tmp') };
    const cache = project.path(`tmp/retake-cache-${process.getuid?.() ?? 0}`);
    const replay = async () => {
      const report = await retakeJson(project, ['run', '--jobs', '2'], { env });
      assert.deepEqual([Object.values(verdicts(report)), report.problems], [['passed', 'passed'], []]);
      assert.equal(readdirSync(cache).length, 1);
    };
    await replay();
    writeFileSync(path.join(cache, readdirSync(cache)[0] ?? ''), 'damaged');
    await replay();
  });
});
