import assert from 'node:assert/strict';
import { existsSync, readdirSync } from 'node:fs';
import type { Result } from '../../src/compare/result';
import { canQueue } from '../../src/os/queue';
import { replayJob } from '../../src/worker/replay-job';
import { exit, fixtureText, shell, shellWith, stderr, stdin, stdout } from '../support/fixtures';
import { skipIfMissing } from '../support/needs';
import { hasEnded, pidsIn, until } from '../support/processes';
import { TestProject } from '../support/project';

const many = (count: number, fixture: (index: number) => string) =>
  Array.from({ length: count }, (_, index) => fixture(index));
const echoing = (index: number) =>
  shell('cat; echo $0 >&2', stdin(`${index}`), stdout(`${index}`), stderr('sh\n'));

describe('fixtures that wait in the queue', () => {
  let project: TestProject;

  /** As one batch, of which nothing may be left in the scratch folder. */
  async function replay(
    texts: string[],
    signal = new AbortController().signal,
    onResult?: () => void,
  ): Promise<Result[]> {
    const scratch = TestProject.create().root;
    const config = { env: { ROOT: '${retake.root}' } };
    const setting = {
      project: { root: project.root, config, configSource: undefined },
      runner: { kind: 'process' as const },
    };
    const sources = texts.map((text, index) => ({ path: `${index}`, text, bom: false }));
    const results: Result[] = [];
    try {
      await replayJob(
        { kind: 'replay', setting, sources },
        { signal, scratch, onGroup: () => undefined },
        (result) => {
          results.push(result);
          onResult?.();
        },
      );
    } finally {
      assert.deepEqual(readdirSync(scratch), []);
    }
    return results.sort((a, b) => Number(a.path) - Number(b.path));
  }
  const verdictsOf = async (texts: string[]) => (await replay(texts)).map(({ verdict }) => verdict);

  beforeEach(async function () {
    skipIfMissing(this, (await canQueue()) ? undefined : 'there is no Perl on Linux');
    project = TestProject.create({ odd: '#!/no/such/thing\n' });
  });

  it('each get their own input, output and verdict, whatever their neighbours do', async () => {
    const odd: [string, string, RegExp][] = [
      [shell('echo new', stdout('old\n')), 'changed', /stdout changed/],
      [shell('echo $$', stdout('0\n')), 'unstable', /differed/],
      [shell('exit 3', exit({ code: 0 })), 'diverged', /now exits 3/],
      [shell('kill -9 0'), 'diverged', /SIGKILL/],
      [shellWith({ timeout_ms: 200 }, 'echo begun; sleep 600'), 'errored', /timed out after 200 ms/],
      [fixtureText({ args: ['yes'] }), 'errored', /limit of 16 MiB on stdout/],
      [fixtureText({ args: ['${retake.root}/odd'] }), 'errored', /its interpreter/],
      [shell('(sleep 600; echo late) & echo a', stdout('a\n')), 'passed', /^$/],
      [shell('true', stdin('x'.repeat(200_000))), 'passed', /^$/],
    ];
    const results = await replay(
      odd.flatMap(([text], at) => [text, ...many(9, (index) => echoing(at * 10 + index))]),
    );
    assert.equal(results.length, odd.length * 10);
    results.forEach(({ verdict, reason }, index) => {
      const [, expected = 'passed', says = /^$/] = (index % 10 === 0 && odd[index / 10]) || [];
      assert.equal(verdict, expected, `${index}: ${reason}`);
      assert.match(reason, says);
    });
  });

  it('run one at a time and in order, also around one that has a setup', async () => {
    const step = (name: string) => `mkdir "$ROOT/lock" && echo ${name} >>"$ROOT/log" && rmdir "$ROOT/lock"`;
    const texts = many(80, (index) =>
      shellWith(index % 50 === 9 ? { setup: [['sh', '-c', step('setup')]] } : {}, step(`${index}`)),
    );
    assert.deepEqual(
      await verdictsOf(texts),
      many(80, () => 'passed'),
    );
    assert.equal(
      project.read('log'),
      many(80, (index) => `${index % 50 === 9 ? 'setup\n' : ''}${index}\n`).join(''),
    );
  });

  it('find their folders new', async () => {
    const script = 'find . | sort; touch left "$HOME/left" "$TMPDIR/left"; chmod 500 .';
    const texts = many(40, () => shell(script, stdout('.\n./.home\n./.tmp\n')));
    assert.deepEqual(
      await verdictsOf(texts),
      many(40, () => 'passed'),
    );
  });

  it('are not charged for the time that they wait', async () => {
    const [slow, quick] = await replay([shell('sleep 3'), shellWith({ timeout_ms: 2500 }, 'true')]);
    assert.deepEqual([slow?.verdict, quick?.verdict], ['passed', 'passed']);
    assert.ok(slow && quick && slow.durationMs >= 3000 && quick.durationMs <= 2500);
  });

  describe('while their worker is too busy to read', () => {
    async function behindBusyWorker(text: string): Promise<string> {
      let blocks = 1;
      const [, result] = await replay([shell('true'), text], undefined, () => {
        if (blocks-- > 0) Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 3000);
      });
      return `${result?.verdict}: ${result?.reason}`;
    }

    it('do not time out for that', async () => {
      const chatty = shellWith({ timeout_ms: 2500 }, 'sleep 0.2; seq 300000');
      assert.match(await behindBusyWorker(chatty), /^changed/);
    });

    it('still time out if they are slow', async () => {
      // It fails, so that there is no second replay.
      const slow = shellWith({ timeout_ms: 1500 }, 'sleep 0.2; seq 300000 & sleep 2; wait; exit 3');
      assert.match(await behindBusyWorker(slow), /^errored: .*timed out/);
    });

    it('still meet the limit on output', async () => {
      assert.match(await behindBusyWorker(shell('sleep 0.2; yes')), /^errored: .*limit of 16 MiB/);
    });
  });

  it('never start once the run is cancelled', async () => {
    const cancel = new AbortController();
    const texts = [
      shell('sleep 600 & echo $$ $! >"$ROOT/pids"; wait'),
      ...many(50, () => shell('touch "$ROOT/ran"')),
    ];
    const replaying = replay(texts, cancel.signal);
    const pids = await pidsIn(project.path('pids'));
    cancel.abort();
    assert.deepEqual(
      (await replaying).map(({ verdict }) => verdict),
      many(51, () => 'skipped'),
    );
    await until(() => pids.every(hasEnded));
    assert.equal(existsSync(project.path('ran')), false);
    assert.deepEqual(await verdictsOf(many(2, echoing)), ['passed', 'passed']);
  });

  it('fail as a job if the forker dies, so that the engine can try each alone', async () => {
    await assert.rejects(replay([shell('kill -9 $PPID'), ...many(50, echoing)]), /starts programs died/);
    assert.deepEqual(await verdictsOf(many(2, echoing)), ['passed', 'passed']);
  });
});
