import assert from 'node:assert/strict';
import { divergenceIn, judge } from '../../src/compare/judge';
import { exit, stderr } from '../support/fixtures';
import { fixtureOf } from '../support/parsed';
import { actualOf, rulesOf } from './runs';

function check(recorded: string, now: string, crash: string | undefined): void {
  const fixture = fixtureOf([stderr(recorded), exit({ code: 1 })]);
  const judgement = judge(fixture, actualOf({ stderr: now, code: 1 }), rulesOf());
  const [divergence, { hunks }] = [divergenceIn(judgement), judgement];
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
  'a Java stack trace': {
    'an uncaught exception':
      'Exception in thread "main" java.lang.ArrayIndexOutOfBoundsException: Index 0\n\tat app.main(app.java:1)\n',
    'a printed one':
      'java.lang.NumberFormatException: x\n\tat java.base/java.lang.Integer.parseInt(Integer.java:668)\n\tat app.main(app.java:1)\n',
    'a missing class': 'Error: Could not find or load main class app\n',
  },
  'a .NET exception': {
    'an unhandled one': 'Unhandled exception. System.NullReferenceException: no app\n   at Program.Main()\n',
  },
  'a Ruby exception': {
    'before 3.4': "app.rb:1:in `<main>': undefined local variable or method `x' for main (NameError)\n",
    'from 3.4': "app.rb:2:in 'Integer#/': divided by 0 (ZeroDivisionError)\n\tfrom app.rb:2:in '<main>'\n",
  },
  'a Perl error': {
    'a missing function': 'Undefined subroutine &main::foo called at app.pl line 1.\n',
    'a method of nothing': 'Can\'t call method "y" on an undefined value at app.pl line 1.\n',
  },
  'a PHP error': {
    'an exception': 'PHP Fatal error:  Uncaught Exception: no in /src/app.php:3\nStack trace:\n#0 {main}\n',
  },
  'a Lua traceback': { 'an error': "lua: app.lua:1: no\nstack traceback:\n\t[C]: in function 'error'\n" },
  'an Erlang or Elixir crash': { 'a match': '** (MatchError) no match of right hand side value: :app\n' },
  'a native crash': {
    'a child of bash': './app.sh: line 1:  8723 Segmentation fault      ./app\n',
    'a child of dash': 'app\nSegmentation fault\n',
    'a C++ exception': "terminate called after throwing an instance of 'app::error'\n",
    'an assertion': "app: app.c:3: main: Assertion `n > 0' failed.\n",
    'a missing library':
      'app: error while loading shared libraries: libz.so.9: cannot open shared object file\n',
  },
  "a shell's error": {
    'a missing command in dash': './app.sh: 1: nope: not found\n',
    'a missing command in bash': './app.sh: line 1: nope: command not found\n',
    'a missing command in zsh': './app.zsh:3: command not found: nope\n',
    'a missing command in sh -c': 'sh: app: command not found\n',
    'a missing script': 'bash: line 1: ./app: No such file or directory\n',
    'a missing interpreter': 'env: ‘app’: No such file or directory\n',
    'a failed cd in bash': './app.sh: line 1: cd: out: No such file or directory\n',
    'a failed cd in dash': "./app.sh: 1: cd: can't cd to out\n",
    'a failed redirection in dash': './app.sh: 1: cannot create out/x: Directory nonexistent\n',
    'a missing file to source in dash': './app.sh: 1: .: cannot open ./lib.sh: No such file\n',
    'an unset variable': './app.sh: line 1: zz: unbound variable\n',
    'bad syntax in dash': './app.sh: 1: Syntax error: "then" unexpected\n',
    'bad syntax in bash': "./app.sh: line 1: syntax error near unexpected token `then'\n",
    'with CRLF': './app.sh: 1: nope: not found\r\n',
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
    'app: milk: not found',
    'app: notes.txt: No such file or directory',
    'app: command not found: lsit',
    'main.c:3: stdio.h: No such file or directory',
    'A segmentation fault is rare',
    '\tat home (today)',
    'app 1.0\nNode.js v20.20.2',
  ]) {
    it(`is not seen in ${JSON.stringify(line)}`, () => check(USAGE, `${line}\n`, undefined));
  }
});

describe('a forbidden word in colour', () => {
  const fixture = fixtureOf([stderr('starting\n')]);
  const reasonFor = (now: string, rules: Parameters<typeof rulesOf>[0]) =>
    divergenceIn(judge(fixture, actualOf({ stderr: now }), rulesOf(rules)))?.reason ?? '';

  for (const now of ['\x1b[31mFATAL\x1b[0m no disk\n', 'FA\x1b[1mTAL\n', 'starting\r\x1b[KFATAL\n']) {
    it(`diverges in ${JSON.stringify(now)}`, () => {
      assert.match(
        reasonFor(now, { divergeOn: ['^FATAL'] }),
        /now prints "FATAL.*", which "divergeOn" forbids/,
      );
      assert.match(reasonFor(now, { expect: { absent: ['^FATAL'] } }), /must be absent/);
    });
  }

  it('counts once', () =>
    assert.equal(reasonFor('\x1b[32mdone\x1b[0m\n', { expect: { once: ['^done$'] } }), ''));

  it('may be the colour itself', () =>
    assert.match(reasonFor('\x1b[31mstarting\n', { expect: { absent: ['\\x1b\\[31m'] } }), /must be absent/));
});
