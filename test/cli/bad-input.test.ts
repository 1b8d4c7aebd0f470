import assert from 'node:assert/strict';
import { readFileSync, symlinkSync, truncateSync } from 'node:fs';
import { resultFor, retake, retakeJson, type JsonReport } from '../support/cli';
import { event, fixtureText, shell, shellWith, stdout } from '../support/fixtures';
import { TestProject } from '../support/project';

const CHANGED = shell('echo new', stdout('old\n'));

describe('bad input', () => {
  const bad: Record<string, [content: string | Buffer, says: RegExp]> = {
    empty: ['', /:1: /],
    truncated: [CHANGED.slice(0, 60), /:\d+: /],
    'a merge conflict': [CHANGED.replace('  "events"', '<<<<<<< HEAD\n  "events"'), /:9: /],
    'an array': ['[]', /:1: .*must be an object/],
    'no args': [fixtureText({}), /:2: "metadata\.args" is missing/],
    'args in one string': [fixtureText({ args: 'ls -l' }), /:3: .*array of strings/],
    'a NUL in args': [fixtureText({ args: ['a\0'] }), /:4: .*NUL/],
    'huge args': [fixtureText({ args: ['true', 'x'.repeat(4_000_000)] }), /:3: .*too long/],
    'a bad event': [shell('true', event('stdout', { lines: 'a' })), /:14: .*must be an array/],
    'a placeholder in outputs': [
      shellWith({ outputs: ['${retake.work}/*'] }, 'true'),
      /:9: .*Remove the placeholder/,
    ],
    'masks in doubled brackets': [
      shellWith({ masks: [[{ pattern: 'a' }]] }, 'true'),
      /:9: .*must be a preset/,
    ],
    'a decimal mode': [shellWith({ files: { a: { lines: [], mode: 755 } } }, 'true'), /:11: .*octal string/],
    'a newer format': [shellWith({ format: 3 }, 'echo new'), /:8: .*format 3/],
    'deep nesting': ['['.repeat(100_000), /:1: .*256/],
    'UTF-16': [Buffer.from(`\ufeff${CHANGED}`, 'utf16le'), /:1: .*UTF-16/],
    'Latin-1': [Buffer.from(CHANGED.replace('old', 'é'), 'latin1'), /:15: .*not valid UTF-8/],
  };
  const project = TestProject.create({
    ...Object.fromEntries(Object.entries(bad).map(([name, [content]]) => [`${name}.session.json`, content])),
    'good.session.json': CHANGED,
    'large.session.json': '',
    'pkg/retake.jsonc': '{\n  "mask": []\n}',
    'pkg/a.session.json': CHANGED,
  });
  let report: JsonReport;
  before(async () => {
    truncateSync(project.path('large.session.json'), 64 * 1024 * 1024 + 1);
    symlinkSync('gone', project.path('dangling.session.json'));
    report = await retakeJson(project, ['bless']);
  });

  function assertErrored(name: string, says: RegExp): void {
    const { verdict, reason } = resultFor(report, `${name}.session.json`);
    assert.equal(verdict, 'errored');
    assert.match(reason, says);
  }

  for (const [name, [content, says]] of Object.entries(bad)) {
    it(`is errored at its line, and not written: ${name}`, () => {
      assertErrored(name, says);
      assert.ok(readFileSync(project.path(`${name}.session.json`)).equals(Buffer.from(content)));
    });
  }

  it('includes a file past the limit, and a link to nothing', () => {
    assertErrored('large', /limit of 64 MiB/);
    assertErrored('dangling', /does not exist/);
  });

  it('in a config errors its fixtures, at its line', () => {
    assertErrored('pkg/a', /^pkg\/retake\.jsonc:2: .*Did you mean "masks"/);
    assert.equal(project.read('pkg/a.session.json'), CHANGED);
  });

  it('does not hold back the other fixtures', () => {
    assert.deepEqual([report.status, resultFor(report, 'good.session.json').blessed], [2, true]);
  });

  for (const command of ['run', 'check']) {
    it(`gives no stack trace in "${command}", and names a config's fault once`, async () => {
      const call = await retake(project, [command]);
      assert.deepEqual([call.status, call.stderr], [2, '']);
      assert.doesNotMatch(call.stdout, /^\s+at |TypeError|RangeError/m);
      assert.equal(call.stdout.match(/Did you mean "masks"/g)?.length, 1);
    });
  }
});

describe('a doubtful fixture', () => {
  it('is replayed, with a warning for each check that is not made', async () => {
    const project = TestProject.create({
      'retake.jsonc': '{"cwd": "${retake.root}"}',
      'a.session.json': shellWith({ expects: {}, outputs: ['*.txt'] }, 'true').replace('"events"', '"event"'),
    });
    const { status, problems } = await retakeJson(project, ['run']);
    assert.equal(status, 0);
    assert.deepEqual(
      problems.map(({ severity, message }) => `${severity} ${message.split(' ', 1)[0] ?? ''}`),
      ['warning "outputs"', 'warning "event"', 'warning "expects"'],
    );
    assert.equal((await retake(project, ['check', 'retake.jsonc'])).status, 0);
  });
});
