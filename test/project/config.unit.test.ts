import assert from 'node:assert/strict';
import { parseConfig } from '../../src/project/config';

function problemsOf(text: string): string[] {
  const config = parseConfig({ path: 'retake.jsonc', text, bom: false });
  return config.ok ? [] : config.problems.map(({ range, message }) => `${range.start.line + 1}: ${message}`);
}

describe('config', () => {
  it('takes comments and trailing commas', () => {
    assert.deepEqual(problemsOf('{\n// why\n"build": ["make",],\n"harness": false,\n}'), []);
  });

  for (const [entry, says] of [
    ['"program": {}', /"program" is not a known key\. Did you mean "programs"\?/],
    ['"timeout_ms": 5', /Did you mean "timeoutMs"\?/],
    ['"masks": [{"pattern": "a", "nmae": "b"}]', /Did you mean "name"\?/],
    ['"masks": [{"pattern": "("}]', /"masks\[0\]\.pattern" is not a JavaScript regular expression/],
    ['"build": "make all"', /must be an array of strings/],
    ['"programs": {"a": []}', /names no program/],
    ['"env": {"A": 1}', /"env\.A" must be a string/],
    ['"timeoutMs": 0', /at least 1/],
    ['"timeoutMs": 1e12', /at most/],
    ['"harness": true', /must be false/],
    ['"harness": {}', /either "command" or "go"/],
  ] as const) {
    it(`names the line and the remedy for ${entry}`, () => {
      const [problem = '', ...others] = problemsOf(`{\n"cwd": ".",\n${entry}\n}`);
      assert.match(problem, /^3: /);
      assert.match(problem, says);
      assert.deepEqual(others, []);
    });
  }
});
