import assert from 'node:assert/strict';
import { retakeJson, type JsonReport } from '../support/cli';
import { event, exit, fixtureText, stdout, type EventJson } from '../support/fixtures';
import { TestProject } from '../support/project';

const SESSIONS = 'cmd/stock/testdata/sessions';

/** With a command and output of its own, so that it is neither a duplicate nor uneventful. */
const session = (word: string, metadata: object, ...events: EventJson[]) =>
  fixtureText({ args: ['stock', word], ...metadata }, stdout('a\n'), ...events);

/** The fixture, then the severity, the text at which the diagnostic starts, and its message. */
const CASES: Record<string, [string, string, string, RegExp]> = {
  masks: [session('a', { masks: [{ pattern: 'a' }] }), 'warning', '"masks"', /ignores "masks"/],
  skip: [session('b', { skip: 'later' }), 'warning', '"skip"', /ignores "skip"/],
  expect: [session('c', { expect: { absent: ['b'] } }), 'warning', '"expect"', /ignores "expect"/],
  code: [session('d', {}, exit({ code: 0 })), 'warning', '"code"', /ignores "code"/],
  peer: [
    session('e', {}, event('grpc', { method: '/a/B', event: 'request', peer: 'api' })),
    'warning',
    '"peer"',
    /ignores "peer"/,
  ],
  base64: [session('f', {}, event('stdout', { base64: '/wA=' })), 'error', '"base64"', /no text at all/],
  text: [session('t', {}, event('stdout', { text: 'a' })), 'error', '"text"', /Store it under "lines"/],
  lines: [session('l', {}, event('stdin', { lines: ['a'] })), 'error', '"lines"', /Store it under "text"/],
  comment: [session('g', {}).replace('{\n', '{\n  // why\n'), 'error', '// why', /rejects comments/],
  comma: [session('h', {}).replace(/\]\n {2}\},/, '],},'), 'error', '}', /trailing commas/],
  bom: [`\ufeff${session('i', {})}`, 'error', '\ufeff', /byte order mark/],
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

  it('does not advise "expect" for a recording in which nothing happened', async () => {
    const idle = TestProject.copyOfExample('stock').write({
      [`${SESSIONS}/idle.json`]: fixtureText({ args: ['stock'] }),
    });
    const { problems } = await retakeJson(idle, ['check']);
    assert.match(problems.map(({ message }) => message).join('\n'), /^nothing happened.*shows its effect\.$/);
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
