import assert from 'node:assert/strict';
import { cpSync, symlinkSync } from 'node:fs';
import { stdout } from '../../support/fixtures';
import { TestProject } from '../../support/project';
import {
  addCommands,
  callRetake,
  describeWithGo,
  fixturesOf,
  HARNESS,
  nameOf,
  notPassed,
  session,
  SESSIONS,
  stock,
} from './stock';

/** Each fixture's command notes its name in the file that STOCK_LOG names. */
const note = (name: string, printed = 'noted\n') => session(`--server ${name} note`, stdout(printed));

function noting(fixtures: Record<string, string>): TestProject {
  const project = stock(fixtures);
  addCommands(project, ['fmt', 'os'], {
    note: `log, _ := os.OpenFile(os.Getenv("STOCK_LOG"), os.O_APPEND|os.O_WRONLY, 0); defer log.Close()
      fmt.Fprintln(log, in.address); fmt.Fprintln(in.stdout, "noted"); return nil`,
  });
  return project;
}

describeWithGo('a Go harness and odd names', () => {
  const ODD = {
    'my dir/a+(1) [x].json': note('brackets'),
    'my dir/aa1 x.json': note('lookalike'),
    'a b.json': note('space', 'old\n'),
    'a_b.json': note('underscore'),
    'naïve\u200b.json': note('invisible', 'old\n'),
  };
  const CHANGED = { 'a b.json': 'changed', 'naïve\u200b.json': 'changed' };
  let outer: TestProject;
  let checkout: TestProject;

  before(() => {
    outer = TestProject.create();
    checkout = new TestProject(outer.path("Ann's code/my stock"));
    cpSync(noting(ODD).root, checkout.root, { recursive: true });
    symlinkSync(checkout.root, outer.path('linked stock'));
  });

  for (const [name, noted, verdict] of [
    ['my dir/a+(1) [x].json', 'brackets', 'passed'],
    ['a b.json', 'space', 'changed'],
    ['a_b.json', 'underscore', 'passed'],
  ] as const) {
    it(`runs exactly ${name}`, async () => {
      outer.write({ log: '' });
      const { results } = await callRetake(checkout, ['run', `${SESSIONS}/${name}`], {
        STOCK_LOG: outer.path('log'),
      });
      assert.deepEqual(
        results.map((result) => [nameOf(result), result.verdict]),
        [[name, verdict]],
      );
      assert.deepEqual(new Set(outer.read('log').trim().split('\n')), new Set([noted]));
    });
  }

  it('tells them apart in one process', async () => {
    assert.deepEqual(notPassed(await callRetake(checkout, ['run', '--jobs', '1']), 14), CHANGED);
  });

  it('works on copies in a checkout that is reached by a symbolic link', async () => {
    const recorded = fixturesOf(checkout);
    assert.deepEqual(notPassed(await callRetake(outer, ['run', 'linked stock']), 14), CHANGED);
    assert.deepEqual(fixturesOf(checkout), recorded);
  });

  it('tells apart fixtures whose subtests share a base name', async () => {
    const project = noting({
      'a/same.json': note('first'),
      'same.json': note('second', 'old\n'),
      'z.json': note('third', 'old\n'),
    });
    project.replace(HARNESS, 't.Run(name,', 't.Run(filepath.Base(name),');
    const report = await callRetake(project, [
      'run',
      '--jobs',
      '1',
      `${SESSIONS}/a`,
      `${SESSIONS}/same.json`,
      `${SESSIONS}/z.json`,
    ]);
    assert.deepEqual(notPassed(report, 3), { 'same.json': 'changed', 'z.json': 'changed' });
  });
});
