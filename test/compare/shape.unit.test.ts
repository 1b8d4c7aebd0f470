import assert from 'node:assert/strict';
import { divergenceIn, judge } from '../../src/compare/judge';
import type { Rules } from '../../src/compare/rules';
import type { Fixture } from '../../src/model/fixture';
import { event, exit, stderr, stdout } from '../support/fixtures';
import { fixtureOf, textIn } from '../support/parsed';
import { actualOf, masking, rulesOf, type Run } from './runs';

/** `expected` is the reason, then "@" and the fixture's text that it points at; none if the shape holds. */
function check(
  name: string,
  fixture: Fixture,
  run: Run,
  expected?: string,
  rules: Partial<Rules> = {},
): void {
  it(name, () => {
    const judgement = judge(
      fixture,
      actualOf(run),
      rulesOf({ expect: fixture.metadata.expect ?? {}, ...rules }),
    );
    const divergence = divergenceIn(judgement);
    assert.equal(
      divergence && `${divergence.reason} @ ${textIn(fixture.source.text, divergence.place.range)}`,
      expected,
    );
  });
}

describe('shape', () => {
  const silent = fixtureOf([]);

  describe('the exit', () => {
    const failed = fixtureOf([], { run_error: 'no' });
    const two = fixtureOf([exit({ code: 2 })]);
    const interrupted = fixtureOf([exit({ signal: 'interrupt' })]);
    check('no exit event means success', silent, {});
    check('success to failure', silent, { code: 2 }, 'succeeded when recorded, now exits 2 @ "args"');
    check(
      'success to an error',
      silent,
      { harness: true, runError: 'no' },
      'succeeded when recorded, now fails: no @ "args"',
    );
    check('failure to success', failed, {}, 'failed when recorded, now succeeds @ "no"');
    check(
      'an empty run_error is a failure',
      fixtureOf([exit({ run_error: '' })]),
      {},
      'failed when recorded, now succeeds @ "exit"',
    );
    check('any code, where none is recorded', failed, { code: 7 });
    check('the same code', two, { code: 2 });
    check('another code', two, { code: 1 }, 'exited 2 when recorded, now exits 1 @ "exit"');
    check(
      'a signal for a failure',
      failed,
      { signal: 'SIGSEGV' },
      'failed when recorded, now is ended by SIGSEGV @ "no"',
    );
    check(
      '128 + n for a signal',
      interrupted,
      { code: 130 },
      'was ended by SIGINT when recorded, now exits 130 @ "exit"',
    );
    check('the same signal by another name', interrupted, { signal: 'SIGINT' });
    check(
      'another signal',
      interrupted,
      { signal: 'SIGKILL' },
      'was ended by SIGINT when recorded, now is ended by SIGKILL @ "exit"',
    );
    check(
      "a harness's error gone from a failure",
      failed,
      { harness: true, code: 1 },
      'still fails, but no longer reports an error @ "no"',
    );
  });

  describe('output files', () => {
    const writes = fixtureOf([event('file', { path: 'a', lines: [] })]);
    check('other content', writes, { files: { a: 'x' } });
    check('an empty one missing', writes, {}, 'recorded file "a" was never written @ "file"');
    check(
      'one more',
      writes,
      { files: { a: '', b: '' } },
      'now writes the file "b", which was not recorded @ "args"',
    );
  });

  describe('expect', () => {
    const fixture = fixtureOf([stdout('Saved\n')], { expect: { absent: ['^WARN'], once: ['Saved'] } });
    check('holds', fixture, { stderr: 'Saved, no WARN\n' });
    check(
      'absent, but printed',
      fixture,
      { stdout: 'Saved\nWARN\n' },
      '"^WARN" must be absent, and is printed @ "^WARN"',
    );
    check('once, but missing', fixture, {}, '"Saved" must appear once, and is not printed @ "Saved"');
    check(
      'once, but on both streams',
      fixture,
      { stdout: 'Saved', stderr: 'Saved' },
      '"Saved" must appear once, and is printed 2 times @ "Saved"',
    );
    check(
      'is checked when the text is equal, and under a mask',
      fixtureOf([stdout('WARN\n')], { expect: { absent: ['W.RN'] } }),
      { stdout: 'WARN\n' },
      '"W.RN" must be absent, and is printed @ "W.RN"',
      masking('.+'),
    );
  });

  describe('divergeOn', () => {
    const rules = { divergeOn: ['^FATAL.*'] };
    const fatal = fixtureOf([stderr('FATAL after 1ms\n')]);
    const forbids = (line: string) => `now prints "${line}", which "divergeOn" forbids @ "args"`;
    check('a new match', silent, { stdout: 'no newline', stderr: 'FATAL x\ny\n' }, forbids('FATAL x'), rules);
    check('a recorded match', fatal, { stderr: 'new\nFATAL after 1ms\n' }, undefined, rules);
    check('another match in its place', fatal, { stderr: 'FATAL x\n' }, forbids('FATAL x'), rules);
    check('a match that is equal under masks', fatal, { stderr: 'FATAL after 2ms\n' }, undefined, {
      ...rules,
      ...masking('\\d+ms'),
    });
    check(
      'adds to the defaults, which no mask hides',
      fatal,
      { stderr: 'panic: x\n' },
      'now prints a Go panic @ "args"',
      { ...rules, ...masking('.+') },
    );
  });

  check(
    "a harness's replay error in a fixture that already fails",
    fixtureOf([], { run_error: 'no' }),
    { harness: true, runError: 'grpc /a.B/List request[0] missing' },
    'now calls List, which was not recorded @ "no"',
  );
});
