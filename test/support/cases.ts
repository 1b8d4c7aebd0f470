import assert from 'node:assert/strict';
import { resultFor, retakeJson, type CallOptions, type JsonReport } from './cli';
import { TestProject, type Files } from './project';

/** A fixture, the verdict that it must get, and what its reason followed by its diff must match. */
export type Case = [fixture: string | Buffer, verdict: string, says?: RegExp];

export interface Surroundings extends CallOptions {
  config?: object;
  files?: Files;
  /** Runs the command in another way. */
  run?: typeof retakeJson;
}

/** Declares a test for each case. They share one `retake run`, which must leave every fixture as it was. */
export function checkCases(
  cases: Record<string, Case>,
  { config = {}, files, run = retakeJson, ...call }: Surroundings = {},
): void {
  const named = Object.entries(cases).map(([title, each], index) => ({
    title,
    each,
    file: `${index}.session.json`,
  }));
  let project: TestProject;
  let report: JsonReport;
  before(async () => {
    const fixtures = Object.fromEntries(named.map(({ file, each }) => [file, each[0]]));
    project = TestProject.create({ 'retake.jsonc': JSON.stringify(config), ...files, ...fixtures });
    report = await run(project, ['run'], call);
  });
  for (const { title, each, file } of named) {
    it(title, () => {
      const [fixture, expected, says] = each;
      const { verdict, reason, diff } = resultFor(report, file);
      assert.equal(verdict, expected, `${verdict}, not ${expected}: ${reason}\n${diff}`);
      if (says) assert.match(`${reason}\n${diff}`, says);
      assert.equal(project.read(file), fixture.toString());
    });
  }
}
