import assert from 'node:assert/strict';
import { retakeJson, resultFor } from '../support/cli';
import { TestProject } from '../support/project';

describe('the console blocks of the manual', () => {
  for (const page of ['README.md', 'tutorial.md', 'test-several-commands.md', 'bring-a-suite.md']) {
    it(`show what really happens: ${page}`, async () => {
      const report = await retakeJson(new TestProject(__dirname), ['run', page]);
      const { verdict, reason, diff } = resultFor(report, page);
      assert.equal(verdict, 'passed', `${reason}\n${diff}`);
      assert.deepEqual(report.problems, []);
    });
  }
});
