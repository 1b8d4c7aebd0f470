import assert from 'node:assert/strict';
import { judge } from '../../src/compare/judge';
import { locateHunks } from '../../src/compare/locate';
import type { Fixture } from '../../src/model/fixture';
import { event, exit, stdout } from '../support/fixtures';
import { fixtureOf, parsed, textIn } from '../support/parsed';
import { actualOf, rulesOf, type Run } from './runs';

function locate(fixture: Fixture, run: Run) {
  return locateHunks(fixture, judge(fixture, actualOf(run), rulesOf()).hunks);
}

/** For each hunk: the text in its range, then that in the range of each removed line. */
function check(name: string, fixture: Fixture, run: Run, ...expected: string[][]): void {
  it(name, () => {
    const ranges = locate(fixture, run).map((hunk) => [hunk.range, ...hunk.lineRanges]);
    assert.deepEqual(
      ranges.map((own) => own.map((range) => textIn(fixture.source.text, range))),
      expected,
    );
  });
}

describe('locating hunks', () => {
  const fixture = parsed(String.raw`{"metadata": {"args": ["😀"]}, "events": [
    {"kind": "stdout", "data": {"lines": ["a\n", "b\n", "", "c", "d\n"]}}, {"kind": "exit"}]}`);
  const [a, b, d] = ['"a\\n"', '"b\\n"', '"d\\n"'];
  check('a replaced line', fixture, { stdout: 'a\nx\ncd\n' }, [b, b]);
  check('several lines', fixture, { stdout: 'cd\n' }, [`${a}, ${b}`, a, b]);
  check('a line in several strings', fixture, { stdout: 'a\nb\nx\n' }, [`"c", ${d}`, d]);
  check(
    'insertions, at the line before or else the first',
    fixture,
    { stdout: 'x\na\nb\ny\ncd\nz\n' },
    [a],
    [b],
    [d],
  );
  check('a new stream, at the exit', fixture, { stdout: 'a\nb\ncd\n', stderr: 'x\n' }, ['"exit"']);
  check('an empty file', fixtureOf([event('file', { path: 'a', lines: [] })]), { files: { a: 'x' } }, ['[]']);
  check('bytes', fixtureOf([event('stdout', { base64: '/w==' })]), {}, ['"/w=="', '"/w=="']);
  check('run_error', fixtureOf([exit({ run_error: 'no' })]), { harness: true, runError: 'x' }, [
    '"no"',
    '"no"',
  ]);

  it('gives two lines of context, none of them twice', () => {
    const hunks = locate(fixtureOf([stdout('1\n2\n3\nx\n4\n5\n6\ny\n7\n')]), {
      stdout: '1\n2\n3\n4\n5\n6\n7\n',
    });
    assert.deepEqual(
      hunks.map(({ before, after }) => [before.join(''), after.join('')]),
      [
        ['2\n3\n', '4\n5\n'],
        ['6\n', '7\n'],
      ],
    );
  });
});
