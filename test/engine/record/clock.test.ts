import assert from 'node:assert/strict';
import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import type { ClockKeys } from '../../../src/model/clock';
import { retake, retakeJson, verdicts } from '../../support/cli';
import { frozen, LEAP_DAY, retakeAt, today } from '../../support/clock';
import { exit, markdownFile, shellWith, stdout } from '../../support/fixtures';
import { TestProject } from '../../support/project';
import { startOnTerminal } from '../../support/terminal';

const A = 'a.session.json';
const FILES = [A, 'a.md'];
const LONG_AGO = { env: retakeAt(LEAP_DAY) };

function clockOf(project: TestProject, file: string): ClockKeys {
  const text = project.read(file === A ? file : `${file}.traffic.json`);
  const { clock, clock_start_unix } = (JSON.parse(text) as { metadata: ClockKeys }).metadata;
  return { clock, clock_start_unix };
}

async function assertPasses(project: TestProject, file: string): Promise<void> {
  assert.deepEqual(verdicts(await retakeJson(project, ['run', file])), { [file]: 'passed' });
}

describe("a recording's clock", () => {
  for (const file of FILES) {
    it(`is that of its replays and of further steps, and stays when it is recorded again: ${file}`, async () => {
      const project = TestProject.create();
      await retake(project, ['record', file, '--clock', 'frozen', '--', 'date', '+%F'], LONG_AGO);
      await retake(project, ['record', file, '--append', '--', 'date', '+%d.%m.%Y']);
      const text = project.read(file);
      assert.match(text, /2020-02-29[^]*29\.02\.2020/);
      await assertPasses(project, file);
      assert.match((await retake(project, ['record', '--again', '-y', file])).stderr, /Left .* alone/);

      const before = clockOf(project, file);
      await retake(project, ['record', '--again', '-y', '--clock', 'running', file]);
      assert.deepEqual(clockOf(project, file), { ...before, clock: 'running' });
      assert.equal(project.read(file), text.replace('frozen', 'running'));
    });

    it(`moves to the present for a server that checks it: ${file}`, async () => {
      let now = LEAP_DAY;
      const server = createServer(({ headers }, response) =>
        response.end(Math.abs(Number(headers['signed-at']) - now) < 300 ? 'welcome\n' : 'too old\n'),
      );
      await once(server.listen(0, '127.0.0.1'), 'listening');
      try {
        const upstream = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
        const peers = { api: { protocol: 'http', upstream } };
        const project = TestProject.create({
          'retake.jsonc': JSON.stringify({ clock: 'frozen', env: { URL: '${peer.api.url}' }, peers }),
          'call.sh': 'date +%F; curl -s -H "Signed-At: $(date +%s)" $URL',
        });
        await retake(project, ['record', file, '--', 'sh', 'call.sh'], LONG_AGO);
        assert.match(project.read(file), /2020-02-29[^]*welcome/);
        const { stderr } = await retake(project, ['record', file, '--append', '--', 'true']);
        assert.match(stderr, /The new step runs at the fixture's time, 2020-02-29/);

        now = Date.now() / 1000;
        assert.match((await retake(project, ['record', '--again', '-y', file])).stderr, /Recorded .* again/);
        assert.doesNotMatch(project.read(file), /2020-02-29|too old/);
        assert.ok((clockOf(project, file).clock_start_unix ?? 0) > now - 1);
        await assertPasses(project, file);
      } finally {
        server.close();
      }
    });
  }

  it("is the config's in a transcript that was written by hand, with no further file", async () => {
    const project = TestProject.create({ 'retake.jsonc': '{"clock": "frozen"}', 'a.t': '  $ date +%F\n' });
    await retake(project, ['record', '--again', '-y', 'a.t']);
    await retake(project, ['record', 'a.t', '--append', '--', 'date', '+%Y']);
    assert.equal(project.read('a.t'), '  $ date +%F\n  2026-01-01\n  $ date +%Y\n  2026\n');
    assert.equal(existsSync(project.path('a.t.traffic.json')), false);

    await retake(project, ['record', 'b.t', '--clock', 'real', '--', 'date', '+%F']);
    assert.ok(project.read('b.t').includes(today()));
    await assertPasses(project, 'b.t');
  });

  it('does not come from a key that format 1 passed over', async () => {
    const fixture = shellWith({ ...frozen(), format: 1 }, 'date +%F', stdout('old\n'), exit({ code: 0 }));
    const project = TestProject.create({ [A]: fixture });
    await retake(project, ['record', '--again', '-y', A]);
    assert.equal(clockOf(project, A).clock, undefined);
    await assertPasses(project, A);
  });
});

describe("today's date in a fixture", () => {
  for (const file of FILES) {
    it(`makes --verify offer the clock, after which the fixture passes: ${file}`, async () => {
      const project = TestProject.create();
      const terminal = startOnTerminal(project, ['record', file, '--verify', '--', 'date', '+%F %T.%N']);
      await terminal.waitFor('Freeze the clock');
      terminal.type('\r');
      await terminal.waitFor(/frozen clock it prints:\s+\S+ \S+\.000000000[^]*The replay passed/);
      await terminal.done;
      assert.equal(clockOf(project, file).clock, 'frozen');
      assert.match(project.read(file), /\.000000000/);
      await assertPasses(project, file);
    });
  }

  it('gets a command that sets the clock where nobody can be asked', async () => {
    const { stderr } = await retake(TestProject.create(), ['record', A, '--verify', '--', 'date', '+%F']);
    assert.match(stderr, /holds today's date[^]*run: retake record --again --clock frozen a\.session\.json/);
  });

  it('is pointed out by --verify if it does not follow the clock', async () => {
    const verify = async (script: string) => {
      const args = ['record', A, '--verify', '--clock', 'frozen', '--', 'sh', '-c', script];
      return (await retake(TestProject.create(), args)).stderr;
    };
    assert.match(await verify('env -i date -u +%F'), /Today's date stays in the output/);
    assert.doesNotMatch(await verify('date +%F'), /today/i);
  });

  it('is met on a later day by advice to set the clock, and not to bless', async () => {
    const project = TestProject.create({
      [A]: shellWith({ clock_start_unix: LEAP_DAY }, 'date +%F', stdout('2020-02-29\n'), exit({ code: 0 })),
      'a.md': markdownFile('$ date +%F', '2020-02-29'),
    });
    const { stdout: report } = await retake(project, ['run', ...FILES]);
    assert.doesNotMatch(report, /retake bless/);
    const [, command = ''] = /only the date changed.*: retake (.*)/.exec(report) ?? [];
    await retake(project, [...command.split(' '), '--yes']);
    assert.deepEqual(clockOf(project, A), { clock: 'frozen', clock_start_unix: LEAP_DAY });
    assert.equal(clockOf(project, 'a.md').clock, 'frozen');
    for (const file of FILES) await assertPasses(project, file);
  });
});
