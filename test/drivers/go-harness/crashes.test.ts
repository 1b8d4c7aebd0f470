import assert from 'node:assert/strict';
import type { JsonReport } from '../../support/cli';
import { stdout } from '../../support/fixtures';
import type { TestProject } from '../../support/project';
import {
  addCommands,
  assertResult,
  callRetake,
  describeWithGo,
  notPassed,
  session,
  SESSIONS,
  stock,
} from './stock';

describeWithGo('a fixture that ends the Go test binary', () => {
  let project: TestProject;
  let report: JsonReport;

  before(async () => {
    project = stock({
      'basics/00_exit.json': session('exit'),
      'items/00_panic.json': session('panic'),
      'items/03_exit-zero.json': session('exit-zero'),
      'items/04_hang.json': session('hang'),
      'items/09_changed.json': session('help', stdout('old\n')),
    }).write({ 'retake.jsonc': '{"timeoutMs": 5000}' });
    addCommands(project, ['os', 'time'], {
      exit: 'os.Exit(3); return nil',
      'exit-zero': 'os.Exit(0); return nil',
      panic: 'panic("out of shelves")',
      hang: 'time.Sleep(time.Hour); return nil',
    });
    project.write({
      'cmd/stock/main_test.go': `package main

import (
	"os"
	"testing"
)

func TestMain(m *testing.M) {
	code := m.Run()
	if leaks, _ := os.ReadDir("testdata/sessions/leaks"); len(leaks) > 0 {
		panic("a goroutine leaked")
	}
	os.Exit(code)
}
`,
    });
    report = await callRetake(project, ['run', '--jobs', '1']);
  });

  it('is diverged if it exits', () => {
    assertResult(report, 'basics/00_exit.json', 'diverged', /the test binary exited 3/);
    assertResult(report, 'items/03_exit-zero.json', 'diverged', /os\.Exit\(0\)/);
  });

  it('is diverged if it panics', () => {
    assertResult(report, 'items/00_panic.json', 'diverged', /panic: out of shelves/);
  });

  it('is errored if it hangs', () => {
    assertResult(report, 'items/04_hang.json', 'errored', /timed out after 5000 ms/);
  });

  it("leaves the others' results", () => {
    assert.deepEqual(notPassed(report, 14), {
      'basics/00_exit.json': 'diverged',
      'items/00_panic.json': 'diverged',
      'items/03_exit-zero.json': 'diverged',
      'items/04_hang.json': 'errored',
      'items/09_changed.json': 'changed',
    });
  });

  it('is found out if the binary dies after every subtest has passed', async () => {
    project.write({ [`${SESSIONS}/leaks/list.json`]: project.read(`${SESSIONS}/items/03_list.json`) });
    const late = await callRetake(project, ['run', '--jobs', '1', `${SESSIONS}/leaks`, `${SESSIONS}/remove`]);
    assert.deepEqual(notPassed(late, 3), { 'leaks/list.json': 'diverged' });
    assertResult(late, 'leaks/list.json', 'diverged', /a goroutine leaked/);
  });
});
