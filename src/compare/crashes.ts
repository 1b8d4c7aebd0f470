/** Text that only a crash prints. Volatile parts sit in lookarounds, so that they are not part of the match. */
export interface CrashSign {
  name: string;
  pattern: RegExp;
}

/** What a shell puts before its own complaints: "sh: 3: ", "./run: line 3: " or "bash: ". */
const SHELL = String.raw`(?:\b(?:ba|da|a|k|z)?sh|\S: (?:line )?\d+): `;

/** A complaint of a shell's, with `between` after the shell's name. */
function ofShell(between: string, words: string): RegExp {
  return new RegExp(`(?:${words})(?<=${SHELL}${between}(?:${words}))`);
}

const SIGNS: Record<string, RegExp[]> = {
  'a Python traceback': [
    /Traceback \(most recent call last\):/,
    /^ {2}File (?=".*", line \d+\n(?: {4}.*\n){0,3}(?:Syntax|Indentation|Tab)Error: )/,
    /^Fatal Python error: /,
    /: No module named (?=\S+$)|: can't open file (?='.*': \[Errno)/,
  ],
  'a Go panic': [
    /^panic: /,
    /^goroutine (?=\d+ [^[\n]*\[running)/,
    /^fatal error: (?=.*\n\n(?:goroutine \d|runtime stack:))/,
  ],
  'a Rust panic': [/\bpanicked at (?=.+:\d+:\d+|')/, /^fatal runtime error: /],
  'a Node stack trace': [
    // The last line of every uncaught exception, including those that carry no frames.
    /(?<=\n\n)Node\.js v(?=\d+\.\d+\.\d+$)/,
    /^ {4}at (?=.*:\d+:\d+\)?(?: \{)?$)/,
    /^FATAL ERROR: (?=.*JavaScript heap out of memory)/,
  ],
  'a Deno or Bun error': [/^error: Uncaught /, /(?<=\n\n)Bun v(?=\d+\.\d+\.\d+ \()/],
  'a Java stack trace': [
    /Exception in thread (?="[^"\n]*" [\w$]+\.)/,
    // The first frame alone, so that a deeper call is no new crash.
    /^\tat (?<!^\tat .*\n\tat )(?=\S+\((?:[\w$-]+\.\w+(?::\d+)?|Native Method|Unknown Source)\))/,
    /^Error: (?:Could not find or load main class|Unable to access jarfile) /,
    /^# A fatal error has been detected by the Java Runtime/,
  ],
  'a .NET exception': [
    /^Unhandled [Ee]xception[.:]\s(?=[\w.]+Exception\b)/,
    /^ {3}at (?=.+\) in .+:line \d+)/,
  ],
  'a Ruby exception': [/:in (?<=:\d+:in )(?=[`'][^\n]*\([A-Z][\w:]*\)$)/, /^\tfrom (?=.+:\d+:in [`'])/],
  'a Perl error': [
    /^(?:Can't (?:locate|call method|use) |Undefined subroutine |Illegal division by zero |Not an? \w+ reference |syntax error )(?=.*\bat .+ line \d+)/,
    / aborted due to compilation errors\.|^BEGIN failed--compilation aborted/,
  ],
  'a PHP error': [/^(?:PHP )?(?:Fatal|Parse) error: (?=.* in .+(?::| on line )\d+)/],
  'a Lua traceback': [/^stack traceback:(?=\n\t)/],
  'an Erlang or Elixir crash': [
    /^\*\* \((?=(?:[\w.]+Error|exit|EXIT\b[^)\n]*|throw)\) )/,
    /^escript: exception /,
  ],
  'a Haskell or OCaml exception': [/^CallStack \(from HasCallStack\):/, /^Fatal error: exception (?=[A-Z])/],
  'a Swift or Dart crash': [/\.swift:(?=\d+: Fatal error: )/, /^Unhandled exception:(?=\n.*\n#0 )/],
  'an R error': [/^Execution halted$/],
  'a native crash': [
    /^terminate called (?:after throwing|without an active)|^libc\+\+abi: terminating/,
    /: Assertion (?=[`'].*' failed\.)|^Assertion failed: (?=.*, (?:file .+, )?line \d+)/,
    /\*\*\* (?:stack smashing|buffer overflow) detected \*\*\*|^(?:free\(\): (?:double|invalid)|double free or corruption)/,
    /(?:ERROR|WARNING): (?:Address|Leak|Memory|Thread)Sanitizer|: runtime error: (?<=:\d+:\d+: runtime error: )/,
    /: (?:error while loading shared libraries|symbol lookup error): /,
    // A shell says so of its child, and may go on.
    /(?:Segmentation fault|Bus error|Illegal instruction|Floating point exception)(?<=(?:^|: +\d+ )[A-Za-z ]+)(?=$| {2}| \(core dumped\))|^Aborted +\(core dumped\)/,
  ],
  "a shell's error": [
    ofShell(
      String.raw`(?:exec: |cd: )?[^\s:]+`,
      ': (?:command )?not found$|: No such file or directory$|: Permission denied$',
    ),
    ofShell('.{0,200}', '(?:unbound variable|parameter not set|[Bb]ad substitution)$|: bad interpreter'),
    // The same faults in dash's words.
    /: (?<=\S: \d+: )(?:cd: can't cd to |(?:\.: )?cannot (?:create|open) (?=.+: (?:No such file|Directory nonexistent|Permission denied)$))/,
    ofShell('', 'Syntax error: |syntax error(?: near|:) unexpected |unexpected EOF while '),
    /^(?:\/usr\/bin\/)?env: (?=\S+: No such file or directory$)|^fish: Unknown command/,
    /: command not found: (?<=(?:zsh|:\d+): command not found: )/,
    /' is not recognized as (?:an internal or external command|(?:the|a) name of a cmdlet)/,
  ],
};

/** What a replay may not newly print. */
export const CRASH_SIGNS: readonly CrashSign[] = Object.entries(SIGNS).flatMap(([name, patterns]) =>
  patterns.map(({ source }) => ({ name, pattern: new RegExp(source, 'gm') })),
);
