import assert from 'node:assert/strict';
import fc from 'fast-check';
import { fixtureWarnings } from '../../../src/formats/json/contradictions';
import { parseFixture } from '../../../src/formats/json/read';
import { eventsIn } from '../../../src/model/fixture';
import { inputsDigest, kindNameOf } from '../../../src/model/inputs';
import { recordedRun } from '../../../src/model/run';
import { printRunText } from '../../../src/model/run-text';
import { event, exit, fixtureText, stdin, stdout } from '../../support/fixtures';
import { marked, parsed } from '../../support/parsed';
import { forAll } from '../../support/property';

function problemsOf(text: string) {
  const fixture = parseFixture({ path: 'a.json', text, bom: false });
  return fixture.ok ? fixtureWarnings(fixture.value) : fixture.problems;
}

/** The text has exactly one problem, between « and ». */
function check(withRange: string, message: string, severity = 'error'): void {
  const text = withRange.replace(/[«»]/g, '');
  assert.deepEqual(
    problemsOf(text).map((problem) => [marked(text, problem.range), problem.message, problem.severity]),
    [[withRange, message, severity]],
  );
}

const meta = (keys: string) => `{"metadata": {"args": ["a"], ${keys}}}`;
const events = (list: string) => `{"metadata": {"args": ["a"]}, "events": [${list}]}`;
const data = (kind: string, value: string) => events(`{"kind": "${kind}", "data": ${value}}`);
const LEAVES = 'leaves the scratch folder. Use a relative path without "..".';

describe('parsing a fixture', () => {
  const cases: Record<string, [string, string]> = {
    'an empty file': ['«» // nothing\n', 'the file is empty. Restore its content or delete it.'],
    'a missing comma': [
      '{\r\n"a": "😀"\r\n«"b"»: 2}',
      'invalid JSON: a comma is missing before this. Add it.',
    ],
    'a bare word': ['{"a": «yes»}', 'invalid JSON: this is not a JSON value. Put text in double quotes.'],
    'a file cut short': ['{"a": [1«»', 'invalid JSON: an array is never closed. Add the missing "]".'],
    'an open string': [
      '{"a": «"b}»\n',
      'invalid JSON: this string is never closed. End it with a double quote on the same line.',
    ],
    'a raw tab': [
      '{"a": «"\t"»}',
      'invalid JSON: this string holds a raw control character. Escape it, as in "\\t" or "\\u001b".',
    ],
    'an unknown escape': [
      '{"a": «"\\d"»}',
      'invalid JSON: this string has an unknown escape. Write a backslash as "\\\\".',
    ],
    'a second document': ['{} «{»}', 'invalid JSON: there is more text after the document. Remove it.'],
    'a repeated key, however spelled': [
      meta('«"\\u0061rgs"»: []'),
      'the key "args" appears twice. Remove one.',
    ],
    'a merge conflict': [
      '{\r\n«<<<<<<< HEAD»\r\n"a": 1\r\n=======\r\n"a": 2\r\n>>>>>>> topic\r\n}',
      'the file has an unresolved merge conflict. Resolve it.',
    ],
    'nesting past the limit': [
      `${'['.repeat(256)}«[»${'['.repeat(50_000)}`,
      'values nest deeper than the limit of 256 levels. Flatten them.',
    ],
    'a higher format, before anything else in it': [
      '{"metadata": {"format": «3»}, "events": 1}',
      'the fixture is in format 3, and this Retake reads formats up to 2. Update Retake.',
    ],
    'a format in quotes': [
      meta('"format": «"2"»'),
      '"metadata.format" must be 1 or 2. Correct or remove it.',
    ],
    'an array for a document': ['«[]»', 'the document must be an object. Put its keys in curly braces.'],
    'no metadata': ['«{»}', '"metadata" is missing. Add it.'],
    'no args': ['{«"metadata"»: {}}', '"metadata.args" is missing. Add it.'],
    'empty args': [
      '{"metadata": {"args": «[]»}}',
      '"metadata.args" names no program. Put the program first.',
    ],
    'a number in args': [
      '{"metadata": {"args": ["a", «1»]}}',
      '"metadata.args[1]" must be a string. Put it in double quotes.',
    ],
    'a NUL in env': [
      meta('"env": {"A": «"\\u0000"»}'),
      '"metadata.env.A" holds a NUL character, which no program can be given. Remove it.',
    ],
    'a timeout of zero': [
      meta('"timeout_ms": «0»'),
      '"metadata.timeout_ms" must be at least 1. Give a time in milliseconds.',
    ],
    'a broken mask': [
      meta('"masks": [{"pattern": «"("»}]'),
      '"metadata.masks[0].pattern" is not a JavaScript regular expression (unterminated group). Correct it.',
    ],
    'a misspelled rule': [
      meta('"expect": {«"absnet"»: []}'),
      '"metadata.expect.absnet" is not a known key. Did you mean "absent"?',
    ],
    'an input file above the folder': [
      meta('"files": {«"a/../../b"»: {"lines": []}}'),
      `"metadata.files.a/../../b" ${LEAVES}`,
    ],
    'an absolute output': [meta('"outputs": [«"/out/*"»]'), `"metadata.outputs[0]" ${LEAVES}`],
    'an output on a drive': [meta('"outputs": [«"C:\\\\out"»]'), `"metadata.outputs[0]" ${LEAVES}`],
    'a recorded file above the folder': [
      data('file', '{"path": «"..\\\\b"», "lines": []}'),
      `"events[0].data.path" ${LEAVES}`,
    ],
    'an input file with two sources': [
      meta('"files": {"a": «{"lines": [], "from": "b"}»}'),
      '"metadata.files.a" must have exactly one of "lines", "text", "base64", "from", "link" and "folder". Choose one.',
    ],
    'a bad input file named like a property of every object': [
      meta('"files": {"prototype": {"from": «1»}}'),
      '"metadata.files.prototype.from" must be a string. Put it in double quotes.',
    ],
    'output with no content': [
      data('stdout', '«{}»'),
      '"events[0].data" must have exactly one of "lines", "text" and "base64". Put the text in "lines".',
    ],
    'half a character': [
      data('stdout', '{"lines": [«"\\udcff"»]}'),
      '"events[0].data.lines[0]" holds half of a surrogate pair. Complete or remove it.',
    ],
    'base64 without padding': [
      data('stderr', '{"base64": «"/w"»}'),
      '"events[0].data.base64" is not valid base64. Use the standard alphabet, with padding.',
    ],
    'an unknown signal': [
      data('signal', '{"signal": «"stop"»}'),
      '"events[0].data.signal" is not a signal. Use "interrupt", "terminated" or a name such as "SIGHUP".',
    ],
    'two exits': [
      events('{"kind": "exit"}, {"kind": «"exit"»}'),
      'a run has only one exit. Remove this "exit" event or the first.',
    ],
    'a code and a signal': [
      data('exit', '{"code": «1», "signal": "killed"}'),
      'a run ends with a code or by a signal, not both. Remove one.',
    ],
    'success with an error': [
      data('exit', '{"code": «0», "run_error": ""}'),
      '"code" 0 says that the run succeeded, and "run_error" that it failed. Remove one.',
    ],
    'one file twice': [
      events(
        '{"kind": "file", "data": {"path": "a", "lines": []}}, {"kind": «"file"», "data": {"path": "a", "lines": []}}',
      ),
      'the file "a" is recorded twice. Keep one event.',
    ],
  };
  for (const [name, [text, message]] of Object.entries(cases))
    it(`rejects ${name}`, () => check(text, message));

  it('warns when the copies of run_error differ', () =>
    check(
      '{"metadata": {"args": ["a"], "run_error": "x"}, "events": [{"kind": "exit", "data": {"run_error": «"y"»}}]}',
      'this differs from "metadata.run_error", which is the one compared. Make them equal.',
      'warning',
    ));

  const accepted = {
    'comments and trailing commas': '// a\n{"metadata": {"args": ["a",], /* b */},}',
    "Go's nulls": '{"metadata": {"args": ["a"], "env": null, "run_error": null}, "events": null}',
    'keys and kinds of its own':
      '{"owner": 1, "metadata": {"args": ["a"], "ticket": 1}, "events": [{"kind": "toString"}]}',
    'nesting at the limit': meta(`"deep": ${'['.repeat(254)}${']'.repeat(254)}`),
    'dots within a name': meta('"files": {"..a/b..": {"lines": [], "mode": "755"}}'),
    'a line that looks like a conflict': data('stdout', '{"lines": [\n"<<<<<<< HEAD\\n"]}'),
  };
  for (const [name, text] of Object.entries(accepted))
    it(`accepts ${name}`, () => assert.deepEqual(problemsOf(text), []));

  it('never throws on a damaged file, and points inside it', () => {
    const whole = fixtureText(
      {
        args: ['a'],
        env: { A: 'b' },
        masks: [{ pattern: 'x' }],
        files: { a: { lines: [] } },
        run_error: 'e',
      },
      stdin('y\n'),
      stdout('a\nb\n'),
      event('file', { path: 'a', base64: '/w==' }),
      event('grpc', { method: '/a/B', event: 'request', payload: { a: [1] } }),
      exit({ code: 1, run_error: 'e' }),
    );
    const tokens = whole.match(/"[^"]*"|\s+|./g) ?? [];
    const scalars = [
      'null',
      '[]',
      '{}',
      '-1e999',
      '""',
      '"__proto__"',
      '"lines"',
      '"exit"',
      '"data"',
      '"\\ud800"',
    ];
    const damage = fc.constantFrom(
      '',
      '"',
      ',',
      ':',
      '[',
      '{',
      '}',
      '/*',
      '//',
      '\\',
      '\r',
      '\0',
      ...scalars,
    );
    forAll(
      fc.array(fc.tuple(fc.nat(tokens.length - 1), damage), { minLength: 1, maxLength: 3 }),
      3000,
      (edits) => {
        const replaced = new Map(edits);
        const text = tokens.map((token, index) => replaced.get(index) ?? token).join('');
        const fixture = parseFixture({ path: 'a.json', text, bom: false });
        if (fixture.ok) {
          assert.match(inputsDigest(fixture.value), /^[\da-f]{64}$/);
          assert.match(printRunText(fixture.value, recordedRun(fixture.value)), /^\$ /);
        }
        for (const { message, range } of problemsOf(text)) {
          assert.match(message, /[.?]$/);
          assert.doesNotMatch(message, /Invalid type/);
          assert.ok(range.start.line <= range.end.line && range.end.line < text.split(/\r\n?|\n/).length);
        }
      },
    );
  });

  it('keeps an event of an unknown kind apart from those that it can replay', () => {
    assert.deepEqual(
      eventsIn(parsed(data('smtp', '1'))).map((each) => ({
        kind: each.kind,
        name: kindNameOf(each),
        index: each.index,
        timeMs: each.timeMs,
        data: each.data,
      })),
      [{ kind: 'other', name: 'smtp', index: 0, timeMs: 0, data: 1 }],
    );
  });
});
