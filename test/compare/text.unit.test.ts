import assert from 'node:assert/strict';
import { compareTexts, judge } from '../../src/compare/judge';
import { judgedResult } from '../../src/compare/result';
import type { Rules } from '../../src/compare/rules';
import { event, stderr, stdout } from '../support/fixtures';
import { fixtureOf } from '../support/parsed';
import { actualOf, masking, rulesOf } from './runs';

/** Two texts compare the same way against a fixture as between two replays, and in either direction. */
function check(
  name: string,
  one: string,
  other: string,
  verdict: 'passed' | 'changed',
  given?: Partial<Rules>,
): void {
  it(`${name}: ${verdict}`, () => {
    const rules = rulesOf(given);
    for (const [before, after] of [
      [one, other],
      [other, one],
    ] as const) {
      const fixture = fixtureOf([stdout(before)]);
      const actual = actualOf({ stdout: after });
      assert.equal(judgedResult(fixture, judge(fixture, actual, rules)).verdict, verdict);
      assert.equal(
        compareTexts(actualOf({ stdout: before }), actual, rules).length === 0,
        verdict === 'passed',
      );
    }
  });
}

describe('text', () => {
  check('the same', 'a\n', 'a\n', 'passed');
  check('a final newline', 'x', 'x\n', 'changed');
  check('line ends', 'a\r\n', 'a\n', 'changed');
  check('a carriage return for a newline', '1%\r9%\n', '1%\n9%\n', 'changed');
  check('a trailing space', 'a \n', 'a\n', 'changed');
  check('another normal form', 'é', 'e\u0301', 'changed');
  check('order', 'a\nb\n', 'b\na\n', 'changed');
  check('a blank line for nothing', '\n', '', 'changed');

  it('is one stream each, however it was split and interleaved', () => {
    const fixture = fixtureOf([stdout('a'), stderr('b\n'), stdout('\nc\n')]);
    assert.deepEqual(judge(fixture, actualOf({ stdout: 'a\nc\n', stderr: 'b\n' }), rulesOf()).hunks, []);
    const moved = judge(fixture, actualOf({ stdout: 'a\nb\nc\n' }), rulesOf());
    assert.equal(judgedResult(fixture, moved).reason, '2 lines of stdout and stderr changed');
  });

  it('tells apart bytes that are not UTF-8', () => {
    const fixture = fixtureOf([event('stdout', { base64: '/wA=' })]);
    const counts = ['\udcff\0', '\udcfe\0', '\ufffd\0', 'ÿ\0'].map(
      (text) => judge(fixture, actualOf({ stdout: text }), rulesOf()).hunks.length,
    );
    assert.deepEqual(counts, [0, 1, 1, 1]);
  });

  describe('under masks', () => {
    const elapsed = masking('\\d+ms');
    check('every match on a line', '1ms, 2ms\n', '30ms, 40ms\n', 'passed', elapsed);
    check('the rest of the line', 'took 1ms\n', 'Took 2ms\n', 'changed', elapsed);
    check('a match on one side only', 'took 1ms\n', 'took \n', 'changed', elapsed);
    check('the number of matches', '1ms\n', '1ms2ms\n', 'changed', elapsed);
    check("another mask's match", '1ms\n', '1kB\n', 'changed', masking('\\d+ms', '\\d+kB'));
    check('masks that overlap', 'id=12ms.\n', 'id=3ms.\n', 'passed', masking('id=\\d+', '\\d+ms'));
    check('anchors, on each line', 'a\n1\nb\n', 'a\n2\nb\n', 'passed', masking('^\\d$'));
    check('a newline, which no mask hides', 'a\n', 'a', 'changed', masking('[^]+'));
    check('the number of lines', 'a\n', 'a\nb\n', 'changed', masking('[^]+'));
    check('a pattern that can match nothing', 'a1\n', 'b1\n', 'changed', masking('\\d*'));
    check('an escape that Unicode mode rejects', 'a-1\n', 'a-2\n', 'passed', masking('\\-\\d'));
  });

  describe('with instants', () => {
    const on = { instants: true };
    const [utc, goUtc] = ['2026-01-01T00:30:00Z', '2026-01-01 00:30:00 +0000'];
    check('another offset', utc, '2025-12-31T19:30:00-05:00', 'passed', on);
    check('another offset, when they are off', utc, '2025-12-31T19:30:00-05:00', 'changed');
    check('another instant', utc, '2026-01-01T00:30:00+01:00', 'changed', on);
    check('trailing zeros', utc, '2026-01-01T00:30:00.000Z', 'passed', on);
    check('a nanosecond', utc, '2026-01-01T00:30:00.000000001Z', 'changed', on);
    check('a day that does not exist', '2026-02-30T00:00:00Z', '2026-03-02T00:00:00Z', 'changed', on);
    check('a month that does not exist', '2026-13-01T00:00:00Z', '2026-14-01T00:00:00Z', 'changed', on);
    check('a named zone', `${goUtc} UTC.`, '2025-12-31 19:30:00 -0500 EST.', 'passed', on);
    check('a name that starts like another', `${goUtc} UTC`, '2026-01-01 08:30:00 +0800 WITA', 'passed', on);
    check(
      'a zone with no name',
      '2026-01-01 06:15:00 +0545 +0545',
      '2025-12-31 21:30:00 -0300 -03',
      'passed',
      on,
    );
    check('another notation', utc, `${goUtc} UTC`, 'changed', on);
    check(
      'a log level where a zone could stand',
      `${goUtc} INFO saved`,
      `${goUtc} ERROR saved`,
      'changed',
      on,
    );
    check('a method where a zone could stand', `${goUtc} GET /`, `${goUtc} POST /`, 'changed', on);
    check('an amount where a zone could stand', `${goUtc} +25`, `${goUtc} -40`, 'changed', on);

    it('are exact in files and run_error, where masks still apply', () => {
      const fixture = fixtureOf([event('file', { path: 'a', lines: [utc] })], { run_error: utc });
      const same = '2026-01-01T01:30:00+01:00';
      const actual = actualOf({ harness: true, files: { a: same }, runError: same });
      assert.deepEqual(
        judge(fixture, actual, rulesOf(on)).hunks.map((hunk) => hunk.channel),
        ['file a', 'run_error'],
      );
      assert.deepEqual(judge(fixture, actual, rulesOf(masking('T.*'))).hunks, []);
    });
  });
});
