import assert from 'node:assert/strict';
import { markdown } from '../../../src/formats/markdown/format';
import { check, sourceWith, type Case } from '../transcripts';

const FENCE = '```';
const block = (info: string, ...lines: string[]) => [FENCE + info, ...lines, FENCE, ''].join('\n');
/** A block of one command, with these lines after it. */
const step = (...lines: string[]) => block('console', '$ x', ...lines);

describe('reading Markdown', () => {
  check('a.md', {
    'takes empty lines between commands for no habit of trycmd': {
      text: step('old', '', '$ y'),
      run: ['C:\\dir\n', ''],
      blessed: step('C:\\dir', '', '$ y'),
    },
    'keeps a line between two wildcards for lines': {
      text: step('...', '3 passed, 0 failed', '...'),
      run: ['start\n2 passed, 1 failed\nend\n'],
      blessed: step('...', '2 passed, 1 failed', '...'),
    },
    'blesses no step with a crash under a wildcard': {
      text: step('...', 'done'),
      run: ['Traceback (most recent call last):\nfinished\n'],
      verdict: 'diverged',
    },
    'takes a missing program for no failure of it': {
      text: step('? failed', '...'),
      run: [['sh: 1: x: not found\n', 127]],
      verdict: 'diverged',
    },
    'takes only the blocks that are marked to run': {
      text: [
        block('console', '$ a'),
        block('trycmd', '$ b'),
        block('console,ignore', '$ no'),
        block('sh', '$ no'),
        block('', '$ no'),
        '    $ no\n',
        `\`${FENCE}md\n${block('console', '$ no')}\`${FENCE}\n`,
        '> ~~~console\n> $ c\n> ~~~\n',
      ].join('\n'),
      scripts: ['a', 'b', 'c'],
    },
    'joins further arguments, and keeps the lines of a script': {
      text: block('console', '$ a', '> --b', '$ cat <<END', '> c', '> END', '$ d \\', '  --e'),
      scripts: ['a --b', 'cat <<END\nc\nEND', 'd \\\n  --e'],
    },
    'refuses an unknown status': { text: step('? maybe'), error: /^3: this is no status/ },
    'warns of a line that follows no command': {
      text: block('console', 'x', '$ a'),
      warning: /^2: .*not checked/,
    },
    'warns of a command with a no-break space': { text: step('$\u00a0y'), warning: /^3: .*no-break space/ },
    'warns of a block inside HTML': { text: `${step()}\n<details>\n${step()}`, warning: /^6: .*inside HTML/ },
    'warns of a block that only trycmd would run': {
      text: step('a', '') + block('', '$ y'),
      warning: /^6: trycmd runs/,
    },
  });

  for (const text of ['# Title\n', block('sh', '$ x'), block('console', 'x'), block('console,ignore', '$ x')])
    it(`takes ${JSON.stringify(text)} for no fixture`, () =>
      assert.match(
        markdown.transcripts?.findNoFixture(sourceWith('a.md', { text })) ?? '',
        /no fenced "console" block/,
      ));
});

describe('comparing with Markdown', () => {
  const lines = (expected: string[], printed: string, passes: boolean): [string, Case] => [
    `${JSON.stringify(expected)} ${passes ? 'takes' : 'does not take'} ${JSON.stringify(printed)}`,
    { text: step(...expected), run: [printed], verdict: passes ? undefined : 'changed' },
  ];
  check(
    'a.md',
    Object.fromEntries([
      lines(['a'], 'a\n', true),
      lines(['a'], 'a', true),
      lines(['a'], 'a\r\n', true),
      lines(['a'], 'a\n\n', false),
      lines(['a', ''], 'a\n', true),
      lines(['a', ''], 'a', false),
      lines(['a[..]c'], 'abbc\n', true),
      lines(['a[..]c'], 'a\nc\n', false),
      lines(['a.[..]'], 'ab\n', false),
      lines(['a[EXE] b'], 'a b\n', true),
      lines(['a', '...', 'z'], 'a\nz\n', true),
      lines(['a', '...', 'z'], 'a\nz\nb\nz\n', true),
      lines(['a', '...', 'z'], 'a\nz\nb\n', false),
      lines(['a/b', ''], 'a\\b\n', true),
      lines(['a/b'], 'a\\b\n', false),
    ]),
  );
  check('a.md', {
    'a step must succeed': { text: step(), run: [['', 1]], verdict: 'diverged' },
    'a number takes that status': { text: step('? 2'), run: [['', 2]] },
    'a number takes no other': { text: step('? 2'), run: [['', 1]], verdict: 'diverged' },
    '"failed" takes any status': { text: step('? failed'), run: [['', 7]] },
    '"failed" takes no success': { text: step('? failed'), run: [''], verdict: 'diverged' },
    '"failed" takes no crash': { text: step('? failed'), run: [['', 139]], verdict: 'diverged' },
    '"interrupted" takes a signal, and what the shell says of it': {
      text: step('? interrupted'),
      run: [['Killed\n', 137]],
    },
    '"interrupted" takes no status': { text: step('? interrupted'), run: [['', 1]], verdict: 'diverged' },
    '"skipped" checks nothing': { text: step('? skipped', 'a'), run: [''] },
  });
});

describe('blessing Markdown', () => {
  check('a.md', {
    'keeps prose, the status, and each wildcard that still matches': {
      text: `# Title \n${step('? failed', 'id [..]', 'old', 'same', '...')}End`,
      run: [['id 7\nnew\nsame\nb\nc\n', 2]],
      blessed: `# Title \n${step('? failed', 'id [..]', 'new', 'same', '...')}End`,
    },
    'writes no empty line in a file that has none': {
      text: step('a') + step(),
      run: ['a\n', 'b\n'],
      blessed: step('a') + step('b'),
    },
    "keeps trycmd's empty line": {
      text: step('a', '') + step(),
      run: ['a\n', 'b\n'],
      blessed: step('a', '') + step('b', ''),
    },
    "takes an empty line in a new file for trycmd's": {
      text: step(''),
      run: ['a\\b\n'],
      blessed: step('a/b', ''),
    },
    'adds a line after a wildcard that had no newline': {
      text: step('a', '') + step('b[..]'),
      run: ['a\n', 'b1\nc\n'],
      blessed: step('a', '') + step('b[..]', 'c', ''),
    },
    'keeps the margin and CRLF': {
      text: `> ${FENCE}console\r\n> $ x\r\n> ${FENCE}\r\n`,
      run: ['a\n\nb\n'],
      blessed: `> ${FENCE}console\r\n> $ x\r\n> a\r\n>\r\n> b\r\n> ${FENCE}\r\n`,
    },
    'guards what looks like syntax': {
      text: step(),
      run: [`? 1\n$ x\n${FENCE}\n...\n> x\n`],
      blessed: step('[..]? 1', '[..]$ x', `[..]${FENCE}`, '[..]...', '> x'),
    },
    'refuses bytes that are no text': { text: step(), run: ['\udcff\n'], refused: /it is not text/ },
    'puts a wildcard where a word varies': {
      text: step(),
      run: ['pid=12 ok\n7\n'],
      varies: [['pid=345 ok\n8\n'], step('pid=[..] ok', '[..]')],
    },
    'puts a wildcard where lines come and go': {
      text: step(),
      run: ['a\nb\nz\n'],
      varies: [['a\nz\n'], step('a', '...', 'z')],
    },
  });
  check('README.MD', { 'takes its ending in capitals': { text: step(), run: ['a\n'], blessed: step('a') } });
  check('a.trycmd', {
    "writes trycmd's empty line in a file of its own": { text: step(), run: ['a\n'], blessed: step('a', '') },
  });
});
