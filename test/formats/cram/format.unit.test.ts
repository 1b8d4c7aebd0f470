import assert from 'node:assert/strict';
import { withinBudget } from '../../../src/compare/budget';
import { judge } from '../../../src/compare/judge';
import { cram } from '../../../src/formats/cram/format';
import type { Setting } from '../../../src/project/project';
import { slowPatternProblem } from '../../../src/worker/verdict';
import { check, fixtureWith, RULES, runOf, sourceWith, type Case } from '../transcripts';

const CRAM = { '.cramrc': '[cram]\n' };
const PRYSK = { '.pryskrc': '[prysk]\n' };

/** A file of one command, with these lines after it. */
const step = (...lines: string[]) => ['$ x', ...lines].map((line) => `  ${line}\n`).join('');

describe('reading a cram file', () => {
  check('a.t', {
    'takes commands and their further lines, and no prose': {
      text: 'Prose\n $ one space\n  $ cat <<END\n  > a\n  > \n  > END\n  a\n\n  $ true',
      scripts: ['cat <<END\na\n\nEND', 'true'],
    },
    'takes a "$" with no space for output': { text: step('$', '>x'), run: ['$\n>x\n'] },
    'refuses commands with another indent': { text: 'A\n    $ x\n', error: /^2: no command .* 2 spaces/ },
    'warns of a command after a tab': { text: '  $ x\n\t$ y\n', warning: /^2: .*starts with a tab/ },
    'refuses output that follows prose': { text: '  $ x\n\n  a\n', error: /^3: .*does not follow a command/ },
    'refuses a line of spaces before the first command': {
      text: '  \n  $ x\n',
      error: /^1: this line of spaces/,
    },
    'refuses a further line after output': { text: step('a', '> b'), error: /^3: .*output comes before it/ },
    'names a ">" whose space was trimmed': {
      text: step('> a', '>', '> b'),
      error: /^3: .*needs a space after its ">"/,
    },
    'warns of a command with a no-break space': {
      text: `${step()}\u00a0 $ y\n`,
      warning: /^2: .*no-break space/,
    },
    'shows a fault of the traffic in its own file': {
      text: step(),
      files: {
        'a.t.traffic.json':
          '{ "metadata": { "format": 2, "args": ["x"] }, "events": [\n\n{ "kind": "http", "data": { "event": "response", "status": 200 } }] }',
      },
      error: /^3: this "response" belongs to no request/,
    },
    'reads CRLF as LF, and says what cram would do': {
      text: '  $ x\r\n  a\r\n',
      scripts: ['x'],
      run: ['a\n'],
      warning: /^1: .*CRLF/,
    },
  });

  for (const [text, why] of [
    ['#!/usr/bin/perl\n\n=pod\n\n  $ prove\n', /Perl test/],
    ['use Test::More tests => 1;\n\n  $ x = 1;\n', /Perl test/],
    ['Only prose\n$ x\n', /no line starts with 2 spaces/],
    ['Another indent\n    $ x\n', /^$/],
    ['', /no cram file/],
    ['Title\r  $ x\r', /CR alone/],
    ['Use warnings well;\n  $ perl -e "use strict;"\n', /^$/],
  ] as const)
    it(`tells whether ${JSON.stringify(text)} is a fixture`, () =>
      assert.match(cram.transcripts?.findNoFixture(sourceWith('a.t', { text })) ?? '', why));
});

describe("cram's options", () => {
  const rc = (text: string) => ({ text: step(), files: { '.cramrc': text } });
  check('a.t', {
    'set the indent': {
      text: '  $ no\n    $ yes\n',
      files: { '.cramrc': '[cram]\nindent: 4\n' },
      scripts: ['yes'],
    },
    'come from the variable before the file': {
      ...rc('[cram]\nindent = 4\n'),
      variables: { CRAM: '-q --indent=2' },
      scripts: ['x'],
    },
    'make CRLF a newline with dos2unix': {
      text: '  $ x\r\n  a\r\n',
      files: { '.pryskrc': '[prysk]\ndos2unix = yes\n' },
      run: ['a\r\n'],
    },
    'refuse an indent that is no number': {
      ...rc('[cram]\n\nindent = two\n'),
      error: /^3: the option "indent"/,
    },
    'refuse an unclear switch': { ...rc('[cram]\npreserve-env = maybe\n'), error: /^2: .*true or false/ },
    'refuse an option in no section': { ...rc('shell = bash\n'), error: /^1: this line is in no section/ },
    'refuse a line that is no option': { ...rc('[cram]\nshell bash\n'), error: /^2: this is no option/ },
    'refuse UTF-16': { ...rc('[\0c\0'), error: /UTF-16/ },
  });

  for (const text of [
    '[cram]\nshell = bash\nshell-opts = -e -u\n',
    '\ufeff; why\r\n[cram]\r\n  Shell=bash \r\n  shell-opts: -e -u',
    '[DEFAULT]\nshell = bash\n[other]\nshell = zsh\n[cram]\nshell-opts =\n  -e\n  -u\n',
  ])
    it(`are read from ${JSON.stringify(text)}`, () => {
      const parsed = cram.read(sourceWith('a.t', rc(text)));
      assert.deepEqual(parsed.ok && parsed.value.transcript?.shell, ['bash', '-e', '-u', '-']);
    });
});

describe('comparing with a cram file', () => {
  const line = (
    expected: string,
    printed: string,
    passes: boolean,
    files?: Case['files'],
  ): [string, Case] => [
    `${expected} ${passes ? 'takes' : 'does not take'} ${JSON.stringify(printed)} ${Object.keys(files ?? {}).join()}`,
    { text: step(expected), run: [printed], files, verdict: passes ? undefined : 'changed' },
  ];
  check(
    'a.t',
    Object.fromEntries([
      line('a', 'a', false),
      line('a', 'a \n', false),
      line('a (no-eol)', 'a', true),
      line('a (no-eol)', 'a\n', false),
      line('a?c* (glob)', 'abcde\n', true),
      line('a?c* (glob)', 'ac\n', false),
      line('a.\\* (glob)', 'a.*\n', true),
      line('a.\\* (glob)', 'a.b\n', false),
      line('a* (no-eol) (glob)', 'ab', true),
      line('\\d+ (re)', '12\n', true),
      line('\\d+ (re)', '12a\n', false),
      line('\\d+ (re)', '\\d+ (re)\n', true),
      line('a\\tb\\x00\\377 (esc)', 'a\tb\0\udcff\n', true),
      line('a\\tb', 'a\tb\n', false),
      line('a\\r (esc)', 'a\r\n', true),
      line('a', 'a\r\n', false),
      line('é', 'é\n', true, CRAM),
      line('\\xc2\\xa0 (esc)', '\u00a0\n', true, CRAM),
      line('\\xc2\\xa0 (esc)', '\u00a0\n', false, PRYSK),
      line('\\xc3\\xa9 (esc)', 'é\n', true, PRYSK),
      line('é* (glob)', 'éa\n', false, CRAM),
      line('é* (glob)', 'éa\n', true, PRYSK),
    ]),
  );
  check('a.t', {
    'a status is shape': { text: step('[1]'), run: [['', 2]], verdict: 'diverged' },
    'a status that goes is shape': { text: step('[1]'), run: [''], verdict: 'diverged' },
    'a pattern for a status does not take a success': {
      text: step('a', '\\[[12]\\] (re)'),
      run: ['a\n'],
      verdict: 'diverged',
    },
    'a pattern for a status stays when the text changes': {
      text: step('a', '\\[[12]\\] (re)'),
      run: [['b\n', 1]],
      blessed: step('b', '\\[[12]\\] (re)'),
    },
    'a pattern that may be for output takes no new failure': {
      text: step('[*] (glob)'),
      run: [['no\n', 1]],
      verdict: 'diverged',
    },
    'a pattern has the indent before it': { text: step('*3 x (re)'), run: ['   3 x\n'] },
    'an alternative has no indent before it': { text: step('a|b (re)'), run: ['b\n'], verdict: 'changed' },
    'a pattern cannot start with an anchor': {
      text: step('^a$ (re)'),
      run: ['a\n'],
      warning: /^2: /,
      error: /^2: .*starts with "\^"/,
    },
    'a bless does not hide a crash under a wildcard': {
      text: step('* (glob)', 'a'),
      run: ['sh: 1: x: not found\nb\n'],
      verdict: 'diverged',
    },
    'a pattern may spell a crash': {
      text: step('*: not found (glob)', 'a'),
      run: ['sh: 1: x: not found\nb\n'],
      blessed: step('*: not found (glob)', 'b'),
    },
    '"divergeOn" sees what a wildcard takes': {
      text: step('* (glob)'),
      run: ['DEPRECATED\n'],
      rules: { divergeOn: ['DEPRECATED'] },
      verdict: 'diverged',
    },
    'a reworded pattern keeps a wildcard for what is masked': {
      text: step('Added * (glob)', 'old 1'),
      run: ['Created 8294c190-1b1c-4c1e-9d7a-0123456789ab\nnew 8294c190-1b1c-4c1e-9d7a-0123456789ab\n'],
      rules: { masks: [{ name: 'uuid' }] },
      blessed: step('Created * (glob)', 'new 8294c190-1b1c-4c1e-9d7a-0123456789ab'),
    },
    'a token is not blessed behind an escape': {
      text: step('old * (glob)'),
      run: [`at 12:00:01 “ghp_${'a1'.repeat(18)}”\n`],
      rules: { masks: [{ name: 'time' }] },
      refused: /GitHub token/,
    },
    'a pattern for a status takes it': { text: step('\\[[12]\\] (re)'), run: [['', 2]] },
    'a pattern for any line takes no status': { text: step('* (glob)'), run: [['', 2]], verdict: 'diverged' },
    'a pattern that cannot be honoured is an error at its line': {
      text: step('a', '(?>b+)c (re)'),
      run: ['a\nbc\n'],
      warning: /^3: /,
      error: /^3: this pattern has "\(\?>"/,
    },
  });

  it('ends a pattern that runs away, and names its line', () => {
    const fixture = fixtureWith('a.t', step('o. (re)', '(a+)+b (re)'));
    assert.throws(
      () => withinBudget(200, () => judge(fixture, runOf([`ok\n${'a'.repeat(80)}\n`]), RULES)),
      (error) => {
        const { range, message } = slowPatternProblem(error, fixture, {} as Setting);
        return range.start.line === 2 && message.startsWith('matching this pattern took over');
      },
    );
  });
});

describe('blessing a cram file', () => {
  const prints = (printed: string, lines: string[], files?: Case['files']): Case => ({
    text: step(),
    run: [printed],
    blessed: step(...lines),
    files,
  });
  check('a.t', {
    'keeps prose, the status, and the spelling of each line that still matches': {
      text: `Title \n\n${step('id \\d+ (re)', 'old', '\\x41 (esc)', '* s (glob)', '[3]')}More\n${step('same')}End`,
      run: [['first\nid 7\nnew\nA\n2 s\n', 3], 'same\n'],
      blessed: `Title \n\n${step('first', 'id \\d+ (re)', 'new', '\\x41 (esc)', '* s (glob)', '[3]')}More\n${step('same')}End`,
    },
    'replaces a pattern that no longer matches': {
      text: step('a* (glob)'),
      run: ['b\n'],
      blessed: step('b'),
    },
    'leaves a file without its last newline': { text: '  $ x', run: ['a\n'], blessed: '  $ x\n  a' },
    'ends lines as their command does': {
      text: 'Title\n  $ x\r\n',
      run: ['a\n'],
      warning: /CRLF/,
      blessed: 'Title\n  $ x\r\n  a\r\n',
    },
    'indents an empty line': prints('a\n\n', ['a', '']),
    'notes a missing newline': prints('a', ['a (no-eol)']),
    'escapes control bytes, and bytes that are no UTF-8': prints('\x1b\\\t\udcff\n', [
      '\\x1b\\\\\\t\\xff (esc)',
    ]),
    'parts a line at a carriage return': prints('a\rb\n', ['a\\r (no-eol) (esc)', 'b']),
    'adds a line after one that had no newline': {
      text: step('a\\r (no-eol) (esc)'),
      run: ['a\rb\n'],
      blessed: step('a\\r (no-eol) (esc)', 'b'),
    },
    'escapes what looks like syntax': prints('$ x\n> x\nx (re)\n[1]\n', [
      '\\x24 x (esc)',
      '\\x3e x (esc)',
      'x (re) (esc)',
      '[1] (esc)',
    ]),
    'keeps printable UTF-8': prints('é\n', ['é']),
    'keeps UTF-8 beside an escape for prysk': prints('é\t\n', ['é\\t (esc)'], PRYSK),
    'escapes UTF-8 in a file that does': {
      text: step('\\xc3\\xa9 (esc)'),
      run: ['é\nü\n'],
      blessed: step('\\xc3\\xa9 (esc)', '\\xc3\\xbc (esc)'),
    },
  });
});

describe("cram's wildcards for text that varies", () => {
  const varies = (first: string, second: string, line: string): Case => ({
    text: step(),
    run: [first],
    varies: [[second], step(line)],
  });
  check('a.t', {
    'cover only what varies': varies('a* pid=12 ok\n', 'a* pid=345 ok\n', 'a\\* pid=* ok (glob)'),
    'say that a whole line is a number': varies('12\n', '345\n', '\\d+ (re)'),
    'say that a whole line is a word': varies('k3x', 'a9b', '\\S+ \\(no-eol\\) (re)'),
  });
});
