import assert from 'node:assert/strict';
import { readdirSync } from 'node:fs';
import type { JsonReport } from '../../support/cli';
import { TestProject } from '../../support/project';
import { callRetake, COMMANDS, describeWithGo, HARNESS, notPassed, stock } from './stock';

function assertAllErrored(report: JsonReport, reason: RegExp): void {
  assert.equal(report.status, 2);
  assert.equal(report.results.length, 9);
  for (const result of report.results) {
    assert.equal(result.verdict, 'errored');
    assert.match(result.reason, reason);
  }
}

describeWithGo('building a Go harness', () => {
  describe('that has been built before', () => {
    let project: TestProject;
    let sources: Record<string, string>;
    let first: JsonReport;

    before(async () => {
      project = stock();
      const names = [COMMANDS, HARNESS, 'cmd/stock/replay_test.go'];
      sources = Object.fromEntries(names.map((name) => [name, project.read(name)]));
      first = await callRetake(project, ['run']);
    });

    afterEach(() => {
      project.write(sources);
    });

    it('passes the example with no config', () => {
      assert.deepEqual(notPassed(first, 9), {});
      assert.equal(first.status, 0);
    });

    it("errors every fixture with the compiler's message", async () => {
      project.replace(COMMANDS, 'Fprint(in.stdout, usage)', 'Fprint(in.stdout, usgae)');
      assertAllErrored(await callRetake(project, ['run']), /commands\.go:\d+:\d+: undefined: usgae/);
    });

    it('does not run the old binary when constraints leave no test', async () => {
      for (const name of [HARNESS, 'cmd/stock/replay_test.go'])
        project.replace(name, 'package main', '//go:build slow && live\n\npackage main');
      assertAllErrored(await callRetake(project, ['run']), /go finds no test to build .* "tags"/);
    });

    it('says so when go is not installed', async () => {
      assertAllErrored(await callRetake(project, ['run'], { PATH: TestProject.create().root }), /install Go/);
    });
  });

  it('takes the test, its variable and its tags from the config', async () => {
    const go = {
      package: 'cmd/stock',
      test: 'TestTapes',
      updateEnv: 'STOCK_MODE=write',
      tags: ['slow', 'live'],
    };
    const project = stock()
      .replace(HARNESS, 'package main', '//go:build slow && live\n\npackage main')
      .replace(HARNESS, 'func TestRecordedSessions', 'func TestTapes')
      .replace(HARNESS, 'os.Getenv("STOCK_UPDATE_SESSIONS") == "true"', 'os.Getenv("STOCK_MODE") == "write"')
      .replace(COMMANDS, 'The shelves are empty.', 'Nothing here.')
      .write({ 'retake.jsonc': JSON.stringify({ harness: { go } }) });
    assert.deepEqual(notPassed(await callRetake(project, ['run']), 9), {
      'items/01_list-empty.json': 'changed',
    });
  });

  it('keeps the binary under HOME if XDG_CACHE_HOME is empty', async () => {
    const [project, home] = [stock(), TestProject.create()];
    const files = readdirSync(project.root);
    const report = await callRetake(project, ['run'], {
      XDG_CACHE_HOME: '',
      HOME: home.root,
      TEST_TELEMETRY_DIR: TestProject.create().root,
    });
    assert.ok(
      report.results[0]?.executable?.startsWith(home.path('.cache/retake/go/')),
      report.results[0]?.reason,
    );
    assert.deepEqual(readdirSync(project.root), files);
  });
});
