import assert from 'node:assert/strict';
import { retakeJson } from '../support/cli';
import type { JsonReport } from '../support/cli';
import { event, exit, fixtureText } from '../support/fixtures';
import { TestProject } from '../support/project';

const SESSIONS = 'cmd/stock/testdata/sessions';
const args = ['stock'];

/** The fixture, then the severity, the text at which the diagnostic starts, and its message. */
const CASES: Record<string, [string, string, string, RegExp]> = {
  masks: [fixtureText({ args, masks: [{ pattern: 'a' }] }), 'warning', '"masks"', /ignores "masks"/],
  skip: [fixtureText({ args, skip: 'later' }), 'warning', '"skip"', /ignores "skip"/],
  expect: [fixtureText({ args, expect: { absent: ['a'] } }), 'warning', '"expect"', /ignores "expect"/],
  code: [fixtureText({ args }, exit({ code: 0 })), 'warning', '"code"', /ignores "code"/],
  peer: [
    fixtureText({ args }, event('grpc', { method: '/a/B', event: 'request', peer: 'api' })),
    'warning',
    '"peer"',
    /ignores "peer"/,
  ],
  base64: [fixtureText({ args }, event('stdout', { base64: '/wA=' })), 'error', '"base64"', /no text at all/],
  comment: ['{\n  // why\n  "metadata": {"args": ["stock"]}\n}\n', 'error', '// why', /rejects comments/],
  comma: ['{\n  "metadata": {"args": ["stock"],}\n}\n', 'error', '}', /trailing commas/],
  bom: [`\ufeff${fixtureText({ args })}`, 'error', '\ufeff', /byte order mark/],
};

describe('diagnostics under a Go harness', () => {
  let project: TestProject;
  let report: JsonReport;

  before(async () => {
    project = TestProject.copyOfExample('stock');
    for (const [name, [text]] of Object.entries(CASES)) project.write({ [`${SESSIONS}/${name}.json`]: text });
    report = await retakeJson(project, ['check']);
  });

  for (const [name, [text, severity, start, message]] of Object.entries(CASES)) {
    it(`has one ${severity} for ${name}`, () => {
      const [problem, ...more] = report.problems.filter(({ file }) => file === `${SESSIONS}/${name}.json`);
      assert.ok(problem);
      assert.deepEqual([problem.severity, more], [severity, []]);
      assert.match(problem.message, message);
      const line = text.split('\n')[problem.line - 1] ?? '';
      assert.ok(line.startsWith(start, problem.column - 1), `column ${problem.column} of ${line}`);
    });
  }

  it("has none for the example's own fixtures", () => {
    assert.equal(report.problems.length, Object.keys(CASES).length);
  });

  it('warns once of masks in the config', async () => {
    const masked = TestProject.copyOfExample('stock').write({
      'retake.jsonc': '{\n"masks": [{"pattern": "a"}]}',
    });
    const { status, problems } = await retakeJson(masked, ['check']);
    assert.deepEqual(
      problems.map(({ file, line, severity }) => [file, line, severity]),
      [['retake.jsonc', 2, 'warning']],
    );
    assert.equal(status, 0);
  });

  it('has none of them with the harness off', async () => {
    project.write({ 'retake.jsonc': '{"harness": false}' });
    const { problems, results } = await retakeJson(project, ['check']);
    assert.equal(results.length, 9 + Object.keys(CASES).length);
    assert.deepEqual(
      problems.filter(({ message }) => message.includes('go test')),
      [],
    );
  });
});
