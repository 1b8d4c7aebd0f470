import assert from 'node:assert/strict';
import { judge } from '../../src/compare/judge';
import { fixtureOf } from '../session/parsed';
import { exit, stderr } from '../support/fixtures';
import { actualOf, rulesOf } from './runs';

function check(recorded: string, now: string, crash: string | undefined): void {
  const fixture = fixtureOf([stderr(recorded), exit({ code: 1 })]);
  const { divergence, hunks } = judge(fixture, actualOf({ stderr: now, code: 1 }), rulesOf());
  assert.equal(divergence?.reason, crash && `now prints ${crash}`);
  assert.notDeepEqual(hunks, []);
}

const USAGE = 'usage: app FILE\n';

const CRASHES: Record<string, Record<string, string>> = {
  'a Python traceback': {
    'an exception':
      'Traceback (most recent call last):\n  File "/src/app.py", line 1, in <module>\n    raise JSONDecodeError("Expecting value", s, err.value) from None\njson.decoder.JSONDecodeError: Expecting value: line 1 column 1 (char 0)\n',
    'a syntax error': '  File "/src/app.py", line 1\n    def f(:\n          ^\nSyntaxError: invalid syntax\n',
    'an indentation error': '  File "/src/app.py", line 2\n    y=2\nIndentationError: unexpected indent\n',
    'an exception group':
      '  + Exception Group Traceback (most recent call last):\n  |   File "/src/app.py", line 1, in <module>\n  | ExceptionGroup: x (1 sub-exception)\n',
  },
  'a Go panic': {
    'a nil map':
      'panic: assignment to entry in nil map\n\ngoroutine 1 [running]:\nmain.main()\n\t/src/app.go:2 +0x25\n',
    'a panic after a prompt':
      'Name: panic: no\n\ngoroutine 1 [running]:\nmain.main()\n\t/src/app.go:2 +0x25\n',
    'a deadlock':
      'fatal error: all goroutines are asleep - deadlock!\n\ngoroutine 1 [select (no cases)]:\nmain.main()\n\t/src/app.go:2 +0xf\n',
  },
  'a Rust panic': {
    'an unwrap':
      "\nthread 'main' (23869) panicked at src/app.rs:1:36:\ncalled `Option::unwrap()` on a `None` value\n",
    'a path with a space':
      "\nthread 'main' (23869) panicked at my app.rs:1:36:\ncalled `Option::unwrap()` on a `None` value\n",
  },
  'a Node stack trace': {
    'a logged error':
      "TypeError: Cannot read properties of null (reading 'x')\n    at Object.<anonymous> (/src/app.js:1:6)\n    at node:internal/main/run_main_module:28:49\n",
    'an error with properties':
      "Error: ENOENT: no such file or directory, open 'app'\n    at async Object.readFile (node:internal/fs/promises:1249:14) {\n  errno: -2\n}\n",
    'coloured frames':
      "TypeError: Cannot read properties of null (reading 'x')\n    at Object.<anonymous> \x1b[90m(/src/\x1b[39mapp.js:1:6\x1b[90m)\x1b[39m\n\x1b[90m    at node:internal/main/run_main_module:28:49\x1b[39m\n",
    'a thrown string':
      '\n/src/app.js:1\nthrow "oops"\n^\noops\n(Use `node --trace-uncaught ...` to show where the exception was thrown)\n\nNode.js v20.20.2\n',
    'an error with no frames':
      "/src/app.js:1\nreadFile(name, (e) => { throw e })\n                        ^\n\n[Error: ENOENT: no such file or directory, open 'nope'] {\n  errno: -2\n}\n\nNode.js v20.20.2\n",
  },
};

describe('a crash that exits as the recorded error did', () => {
  for (const [crash, traces] of Object.entries(CRASHES)) {
    for (const [name, trace] of Object.entries(traces)) {
      describe(`${crash}: ${name}`, () => {
        it('diverges when it is new', () => check(USAGE, trace, crash));
        it('diverges when it comes once more', () => check(trace, trace + trace, crash));
        it('is text when it was recorded elsewhere', () =>
          check(trace, trace.replaceAll('app', 'tool'), undefined));
        it('is text when it goes', () => check(trace, USAGE, undefined));
      });
    }
  }

  for (const line of [
    "don't panic: it is saved",
    'fatal error: no input files',
    'the crowd panicked at noon',
    '    at least 2 files',
    'Traceback is off',
    'app 1.0\nNode.js v20.20.2',
  ]) {
    it(`is not seen in ${JSON.stringify(line)}`, () => check(USAGE, `${line}\n`, undefined));
  }
});
