import assert from 'node:assert/strict';
import { resultFor, retakeJson, type JsonReport } from '../../support/cli';
import { TestProject, type Files } from '../../support/project';

/** A transcript, its verdict, and what "LINE: REASON", its diff and its warnings must match. */
type Case = [text: string, verdict: string, says?: RegExp];

const cram = (...lines: string[]) => lines.map((line) => `  ${line}\n`).join('');
const markdown = (...lines: string[]) => ['```console', ...lines, '```', ''].join('\n');

/** The cases share one run. Each is a file with a number for its name. */
function check(ending: string, cases: Record<string, Case>, files: Files = {}, config = {}): void {
  const named = Object.entries(cases).map(([title, each], index) => ({
    title,
    each,
    file: `${index}${ending}`,
  }));
  let report: JsonReport;
  before(async () => {
    const project = TestProject.create({
      'retake.jsonc': JSON.stringify({ fixtures: [`*${ending}`], ...config }),
      ...Object.fromEntries(named.map(({ file, each: [text] }) => [file, text])),
      ...files,
    });
    report = await retakeJson(project, ['run'], { env: { FROM_USER: 'kept', TZ: 'Asia/Tokyo' } });
  });
  for (const { title, each, file } of named)
    it(title, () => {
      const { verdict, reason, diff, location } = resultFor(report, file);
      const warnings = report.problems
        .filter((problem) => problem.file === file)
        .map(({ message }) => message);
      const said = [`${location?.line ?? ''}: ${reason}`, diff, ...warnings].join('\n');
      assert.equal(verdict, each[1], said);
      if (each[2]) assert.match(said, each[2]);
    });
}

const NOT_WHOLE = /^2: .*the shell cannot read this as a whole command/;

const IN_ANY_SHELL: Record<string, Case> = {
  'keeps variables, functions and the folder': [
    cram('$ a=1; f() { echo $a; }; mkdir d; cd d', '$ f; basename "$PWD"', '1', 'd'),
    'passed',
  ],
  'joins stderr to stdout': [
    cram('$ echo a; echo b >&2; printf c; (exit 3)', 'a', 'b', 'c (no-eol)', '[3]'),
    'passed',
  ],
  'gives a command no input': [cram('$ cat', '$ read line', '[1]', '$ echo after', 'after'), 'passed'],
  'takes a here-document, a comment and an empty command': [
    cram('$ cat <<END # why', '> a }', '> END', 'a }', '$ # only this', '$ '),
    'passed',
  ],
  'refuses an open quote': [cram('$ true', "$ echo 'a", '$ true'), 'errored', NOT_WHOLE],
  'refuses an open here-document': [cram('$ true', '$ cat <<END', '> a', '$ true'), 'errored', NOT_WHOLE],
  'refuses an open block in the last command': [cram('$ true', '$ if true; then'), 'errored', NOT_WHOLE],
  'diverges where the shell exits': [cram('$ true', '$ exit 0', '$ true'), 'diverged', /^2: the shell/],
  'diverges where the shell is killed': [cram('$ true', '$ kill -9 $$'), 'diverged', /^2: .*SIGKILL/],
  'passes a last "exit 0"': [cram('$ true', '$ exit 0'), 'passed'],
  'skips at "exit 80"': [cram('$ echo other', '$ exit 80', '$ false'), 'skipped', /exited 80, at line 2/],
  'takes the status 80 of a command for no skip': [cram('$ (exit 80)'), 'diverged'],
  'diverges where "set -e" ends the shell': [
    cram('$ set -e', '$ false', '[1]', '$ true'),
    'diverged',
    /^2: the shell/,
  ],
  'goes on where "set -e" does': [
    cram('$ set -eu', '$ false && true', '[1]', '$ ! true', '[1]', '$ true'),
    'passed',
  ],
  'traces only the commands under "set -x"': [
    cram('$ set -x', '$ echo a', '+ echo a', 'a', '$ set +x', '+ set +x'),
    'passed',
  ],
  'echoes only the commands under "set -v"': [cram('$ set -v', '$ echo a', 'echo a', 'a'), 'passed'],
  'refuses output that stays redirected': [cram('$ exec >file', '$ true'), 'errored', /^1: .*"exec >file"/],
  'keeps other redirections': [
    cram('$ exec 3>file 2>/dev/null', '$ echo a >&3; echo b >&2', '$ cat file', 'a'),
    'passed',
  ],
  'keeps a job for later steps': [
    cram('$ mkfifo p; cat p >out &', '$ echo a >p; wait; cat out', 'a'),
    'passed',
  ],
  'ends a job that is left, and says so': [
    cram('$ mkfifo p; (: >p; exec sleep 600) &', '$ cat p'),
    'passed',
    /still running/,
  ],
  'is not misled by a function named echo, or an empty PATH': [
    cram('$ echo() { :; }; PATH=', '$ false', '[1]'),
    'passed',
  ],
  'runs the steps after a divergence': [
    cram('$ true', '$ false', '$ echo new', 'old'),
    'diverged',
    /^2: [^]*\+new/,
  ],
  'reads a BOM and CRLF': ['\ufeff  $ echo a\r\n  a\r\n', 'passed', /CRLF[^]*byte order mark/],
};

describe('a cram file in sh', () => {
  check('.t', {
    "has cram's folders and variables": [
      cram(
        '$ ls -A; echo $TESTFILE $TESTSHELL $LANG $LC_ALL $TZ $COLUMNS $FROM_USER',
        '0.t /bin/sh C C GMT 80 kept',
        '$ test -f "$TESTDIR/0.t" && test "$PWD $TMPDIR $TMP" = "$CRAMTMP/0.t $CRAMTMP/tmp $TEMP"',
      ),
      'passed',
    ],
    ...IN_ANY_SHELL,
  });
});

describe('a cram file in bash', () => {
  check(
    '.t',
    {
      ...IN_ANY_SHELL,
      'keeps the environment if the options say so': [cram('$ echo $TZ', 'Asia/Tokyo'), 'passed'],
      'has the line numbers that it has under cram': [cram('$ true', '$ echo $LINENO', '4'), 'passed'],
    },
    { '.cramrc': '[cram]\nshell = bash\npreserve-env = true\n' },
  );
});

describe('a step that never ends', () => {
  check(
    '.t',
    {
      'is an error at its command': [
        `Title\n${cram('$ sleep 600')}`,
        'errored',
        /^2: .*the command timed out after 300 ms/,
      ],
    },
    {},
    { timeoutMs: 300 },
  );
});

describe('the status of a Markdown step', () => {
  check('.md', {
    'is in $? for the next': [markdown('$ (exit 3)', '? 3', '$ echo $?', '3', '$ echo $?', '0'), 'passed'],
    'is not taken for 0 when its mark is redirected': [
      markdown('$ exec >log 2>&1; false'),
      'errored',
      /exec >file/,
    ],
  });
});

describe('a Markdown file', () => {
  check(
    '.md',
    {
      'starts with the files of NAME.in, and ends with those of NAME.out': [
        markdown('$ cat a | tee b', 'in'),
        'passed',
      ],
      'notices other text in a file of NAME.out': [markdown('$ echo new >b'), 'changed', /^-old\n\+new$/m],
      'diverges without a file of NAME.out': [markdown('$ true'), 'diverged'],
      'has one shell for all blocks': [markdown('$ a=1') + markdown('$ echo $a', '1'), 'passed'],
      "has Retake's environment": [
        markdown('$ echo "$TZ,$FROM_USER,$COLUMNS"; ls "$RETAKE_ROOT/0.in"', 'UTC,,', 'a'),
        'passed',
      ],
      'names its folder': [markdown('$ pwd; echo "$PWD/a"', '[CWD]', '[ROOT]/a'), 'passed'],
      'does not run a skipped step': [
        markdown('$ touch a', '? skipped', '$ ls', '$ exit 1', '? skipped'),
        'passed',
      ],
      'takes a signal for "interrupted"': [markdown("$ sh -c 'kill -9 $$'", '? interrupted'), 'passed'],
      'has no status that skips': [markdown('$ exit 80'), 'diverged'],
    },
    { '0.in/a': 'in\n', '0.out/b': '[..]n\n', '1.out/b': 'old\n', '2.out/b': '' },
  );
});
