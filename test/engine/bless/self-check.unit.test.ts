import assert from 'node:assert/strict';
import { judge } from '../../../src/compare/judge';
import { readEdit } from '../../../src/engine/bless/edit';
import { actualOf, masking, rulesOf } from '../../compare/runs';
import { parsed } from '../../support/parsed';

const PROMPT = '{"time_ms": 1, "kind": "stdout", "data": {"lines": ["took 1ms\\n"], "tag": 1}}';
const INPUT = '{"time_ms": 2, "kind": "stdin", "data": {"text": "y"}}';

function textWith(word: string, comment: string): string {
  return `{"metadata": {"args": ["app"], "id": 9007199254740993, "run_error": "${word} error"}, ${comment} "events": [
    ${PROMPT}, ${INPUT},
    {"time_ms": 3, "kind": "stdout", "data": {"lines": ["${word} out"]}},
    {"time_ms": 4, "kind": "file", "data": {"path": "a", "lines": ["${word} file"]}},
    {"time_ms": 5, "kind": "exit", "data": {"run_error": "${word} error"}}]}`;
}

/** Spoils the right edit by replacing `from`. */
function check(name: string, from: string, to: string, fault: string | undefined, comment = ''): void {
  it(name, () => {
    const fixture = parsed(textWith('old', comment));
    const actual = actualOf({
      harness: true,
      stdout: 'took 2ms\nnew out',
      files: { a: 'new file' },
      runError: 'new error',
    });
    const rules = rulesOf(masking('\\d+ms'));
    const right = textWith('new', comment);
    assert.ok(right.includes(from));
    const edited = readEdit(
      fixture,
      { ...fixture.source, text: right.replace(from, to) },
      judge(fixture, actual, rules).hunks,
      actual,
      rules,
    );
    assert.equal(typeof edited === 'string' ? edited : undefined, fault);
  });
}

describe("bless's check of its own edit", () => {
  const MORE = 'would differ in more than its text';
  check('accepts the right edit', '', '', undefined);
  check(
    'refuses bad syntax',
    '"app"]',
    '"app" 1]',
    'would be invalid (invalid JSON: a comma is missing before this. Add it.)',
  );
  check('refuses a trailing comma in plain JSON', '"new out"', '"new out",', 'would no longer be plain JSON');
  check('refuses other arguments', '"app"', '"tool"', MORE);
  check('refuses a rounded number', '740993', '740992', MORE);
  check('refuses a lost input', `${INPUT},`, '', MORE);
  check('refuses another time on output', '"time_ms": 3', '"time_ms": 0', MORE);
  check('refuses a lost key on output', ', "tag": 1', '', MORE);
  check('refuses output moved past input', `${PROMPT}, ${INPUT}`, `${INPUT}, ${PROMPT}`, MORE);
  check(
    'refuses a second event for a stream',
    INPUT,
    `${INPUT}, {"kind": "stdout", "data": {"lines": []}}`,
    MORE,
  );
  check('refuses a lost comment', '/* why */', '', 'would lose a comment', '/* why */');
  check('refuses other output', 'new out', 'old out', 'would not expect the stdout that was shown');
  check('refuses a rewritten masked line', '1ms', '2ms', 'would not expect the stdout that was shown');
  check('refuses other file content', 'new file', 'old file', 'would not expect the file a that was shown');
  check(
    'refuses the old run_error',
    'new error',
    'old error',
    'would not expect the run_error that was shown',
  );
  check(
    'refuses the old run_error in the exit',
    'new error"}}',
    'old error"}}',
    'would have a wrong copy of run_error',
  );
  check('refuses a file past the limit', '', ' '.repeat(64 * 1024 * 1024), 'would pass the limit of 64 MiB');

  it('refuses an edit after which the run would not pass', () => {
    const text = textWith('old', '');
    assert.equal(
      readEdit(parsed(text), parsed(text).source, [], actualOf({}), rulesOf()),
      'would still not pass',
    );
  });
});
