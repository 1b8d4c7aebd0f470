import assert from 'node:assert/strict';
import fc from 'fast-check';
import MarkdownIt from 'markdown-it';
import { visible } from '../../src/base/display';
import { startOf } from '../../src/base/source';
import { code, MARKER, printMarkdown, SUMMARY_BYTES, type Entry } from '../../src/cli/markdown';
import { markdownReport } from '../../src/cli/markdown-report';
import type { Result, Verdict } from '../../src/compare/result';
import { forAll } from '../support/property';

const markdown = new MarkdownIt({ html: true, linkify: true });

const PIECES = [
  ...[
    '`',
    '``',
    '```',
    '````',
    '~~~',
    '\n',
    '\n\n',
    '\r',
    '\r\n',
    ' ',
    '    ',
    '\t',
    '\\',
    '|',
    '\n|-|-|\n',
    '\n---\n',
  ],
  ...[
    '<b>',
    '</details>',
    '<!--',
    '-->',
    '<img src=x>',
    '&amp;',
    '**',
    '_',
    '# ',
    '> ',
    '- ',
    '$x$',
    ':tada:',
  ],
  ...[
    '@octocat',
    '#12',
    '[a](b)',
    '![a](b)',
    '[a]: b',
    'https://a.test/',
    'a@b.test',
    '\x1b[31m',
    '\0',
    '\u202e',
    '\udcff',
    'é',
  ],
];
const hostile = fc
  .array(fc.constantFrom(...PIECES), { maxLength: 8 })
  .map((pieces) => `x${pieces.join('')}`.slice(pieces.length % 2));

function result(path: string, verdict: Verdict, reason: string, added: string[] = []): Result {
  const { range } = startOf(path);
  const hunk = {
    channel: 'stdout' as const,
    line: 0,
    removed: ['old\n'],
    added,
    after: [],
    range,
    lineRanges: [],
  };
  return {
    path,
    verdict,
    reason,
    hunks: added.length > 0 ? [{ ...hunk, before: added }] : [],
    durationMs: 0,
  };
}

/** What a page shows as code, and the kind and text of all else. */
function rendered(text: string): { codes: string[]; rest: string[] } {
  const tokens = markdown.parse(text, {}).flatMap((token) => token.children ?? [token]);
  const isCode = ({ type }: { type: string }) => type === 'code_inline' || type === 'fence';
  return {
    codes: tokens.filter(isCode).map(({ content }) => content),
    rest: tokens.map((token) => `${token.type} ${isCode(token) ? token.info : token.content}`),
  };
}

describe('a Markdown report', () => {
  it('shows any text as it is, and has the same markup as with harmless text', () => {
    const report = (title: string, line: string, name: string, count: number) => {
      const entry = { label: 'A', title, diff: [line], text: [line], names: Array<string>(count).fill(name) };
      return rendered(
        printMarkdown({ heading: `H ${code(name)}`, lead: [], entries: [entry, entry], remedy: '' }),
      );
    };
    const filled = hostile.filter((text) => /[^ ]/.test(text));
    forAll(fc.tuple(filled, hostile, filled, fc.constantFrom(1, 4)), 400, ([title, line, name, count]) => {
      const { codes, rest } = report(title, line, name, count);
      assert.deepEqual(rest, report('a', 'b', 'c', count).rest);
      const oneLine = (text: string) => visible(text).replaceAll('\n', '⏎');
      const names = count === 1 ? oneLine(name) : `${oneLine(name)}\n`.repeat(count);
      const entry = [oneLine(title), `${visible(line)}\n`, `${visible(line)}\n`, names];
      assert.deepEqual(codes, [oneLine(name), ...entry, ...entry]);
    });
  });

  it('of a run has nothing of a fixture outside code', () => {
    forAll(fc.tuple(hostile, hostile), 150, ([text, name]) => {
      const verdicts = ['diverged', 'errored', 'unstable', 'changed', 'skipped'] as const;
      const results = verdicts.map((verdict) => ({
        ...result(`${name}Z`, verdict, `Z${text}Z`, [`${text}Z\n`]),
        detail: `${text}Z`,
      }));
      const problems = [{ ...startOf(`${name}Z`), severity: 'warning' as const, message: `${text}Z` }];
      for (const token of rendered(markdownReport({ results, problems, complaint: `${text}Z` })).rest)
        if (token !== `html_block ${MARKER}\n`)
          assert.match(
            token,
            /^(?:(?:heading|paragraph|strong)_(?:open|close) |code_inline |fence (?:diff|text)|text [A-Ya-z\d ,.:()]*)$/,
          );
    });
  });

  it('has no span that parsers read in different ways', () => {
    assert.equal(code('  '), '`␠␠`');
    assert.equal(code(`a${'`'.repeat(300)}`), '`a‹300 backticks›`');
  });

  it('has divergences first, and each change once with its count', () => {
    const results = [
      result('a', 'changed', '', ['new\n']),
      result('b', 'changed', '', ['new\n']),
      result('c', 'passed', ''),
      result('d', 'diverged', 'exits 3'),
    ];
    const lines = markdownReport({ results, problems: [] }).split('\n');
    assert.deepEqual(
      lines.filter((line) => /^[#*]/.test(line)).map((line) => line.replace(/, group .*/, ')')),
      [
        '## Retake: 3 of 4 fixtures failed',
        '**Diverged** `exits 3` (1 fixture)',
        '**Changed** `old → new` (2 fixtures)',
      ],
    );
  });

  it('is no pass if the run was cancelled, had an error or replayed nothing', () => {
    const passed = [result('a', 'passed', '')];
    const error = { ...startOf('retake.jsonc'), severity: 'error' as const, message: 'bad' };
    const headings = [
      { results: passed, problems: [], shard: { index: 1, count: 2 } },
      { results: passed, problems: [], wasCancelled: true },
      { results: passed, problems: [error] },
      { results: [result('a', 'skipped', 'later')], problems: [] },
    ].map((summary) => /^## (.*)/m.exec(markdownReport(summary))?.[1]);
    assert.deepEqual(headings, [
      'Retake, shard 1/2: 1 fixture passed',
      'Retake: the run was cancelled',
      'Retake: the run has an error',
      'Retake: no fixture was replayed',
    ]);
  });

  it('fits its room in bytes, and counts what it leaves out', () => {
    assert.ok(SUMMARY_BYTES < 1024 * 1024);
    const entry = fc
      .nat(40)
      .map((size): Entry => ({ label: 'A', title: 'é', diff: ['字'.repeat(size * 10)] }));
    forAll(
      fc.tuple(fc.array(entry, { maxLength: 60, size: 'max' }), fc.integer({ min: 500, max: 9000 })),
      100,
      ([entries, room]) => {
        const text = printMarkdown({ heading: 'H', lead: [], entries, remedy: 'retake run' }, room);
        assert.ok(Buffer.byteLength(text) <= room);
        const [titles, diffs] = [/^\*\*A\*\*/gm, /^```diff/gm].map(
          (pattern) => text.match(pattern)?.length ?? 0,
        ) as [number, number];
        assert.equal(Number(/(\d+) further/.exec(text)?.[1] ?? 0), entries.length - titles);
        assert.equal(Number(/details of (\d+)/.exec(text)?.[1] ?? 0), titles - diffs);
      },
    );
  });
});
