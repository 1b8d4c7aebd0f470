import assert from 'node:assert/strict';
import type { TestProject } from '../../support/project';
import {
  assertResult,
  callRetake,
  COMMANDS,
  describeWithGo,
  fixturesOf,
  HARNESS,
  HELP,
  notPassed,
  SESSIONS,
  stock,
} from './stock';

const FOLDER = 'filepath.Join(filepath.Dir(thisFile), "testdata", "sessions")';
const UPDATE = 'os.Getenv("STOCK_UPDATE_SESSIONS") == "true"';
const EXPORTED = { STOCK_UPDATE_SESSIONS: 'true', STOCK_UPDATE_ALL: 'true' };

/** Its help fixture is out of date, so an update mode that reached it would rewrite it. */
function outdated(): TestProject {
  return stock()
    .replace(COMMANDS, 'List every item', 'List all items')
    .replace(HARNESS, UPDATE, `${UPDATE} || os.Getenv("STOCK_UPDATE_ALL") != ""`)
    .write({ 'retake.jsonc': '{"harness": {"go": {"updateEnv": "STOCK_UPDATE_SESSIONS"}}}' });
}

async function callLeavingFixtures(project: TestProject, command: string) {
  const recorded = fixturesOf(project);
  const report = await callRetake(project, [command], EXPORTED);
  assert.deepEqual(fixturesOf(project), recorded);
  return report;
}

describeWithGo('the real fixtures under a Go harness, with update variables exported', () => {
  it('are judged as without them', async () => {
    assert.deepEqual(notPassed(await callLeavingFixtures(outdated(), 'run'), 9), { [HELP]: 'changed' });
  });

  it('are untouched by a harness with a hard-coded folder', async () => {
    const project = outdated();
    project.replace(HARNESS, FOLDER, `${JSON.stringify(project.path(SESSIONS))}; _ = thisFile`);
    const report = await callLeavingFixtures(project, 'bless');
    assert.deepEqual(Object.values(notPassed(report, 9)), Array(9).fill('errored'));
    assertResult(report, HELP, 'errored', /did not read the copies .* update mode was left off/);
  });

  it('are untouched by a harness that reads the copies but writes to a hard-coded folder', async () => {
    const project = outdated();
    const folder = JSON.stringify(project.path('cmd/stock'));
    project.replace(HARNESS, 'recorded.save(file)', `recorded.save(filepath.Join(${folder}, file))`);
    const report = await callLeavingFixtures(project, 'bless');
    assert.deepEqual(Object.values(notPassed(report, 9)), Array(9).fill('errored'));
    assertResult(report, HELP, 'errored', /did not replay/);
  });
});
