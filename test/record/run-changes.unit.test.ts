import assert from 'node:assert/strict';
import { isSameRun } from '../../src/record/renewal';
import { findLoss } from '../../src/record/run-changes';
import { masking, rulesOf } from '../compare/runs';
import { event, exit, stderr, stdin, stdout, type EventJson } from '../support/fixtures';
import { fixtureOf, parsed } from '../support/parsed';
import { settingOf } from './settings';

const grpc = (role: string, more: object = {}) =>
  event('grpc', { method: '/a.B/Get', event: role, payload: {}, ...more });
const CALL = [grpc('request'), grpc('response')];
const refusal = (code: number) => [
  grpc('request'),
  grpc('error', { error: 'no', status: { code, message: 'no' } }),
];
const INTERRUPT = event('signal', { signal: 'interrupt' });
const FAILS = exit({ code: 1 });
const RULES = rulesOf(masking('\\d+ms'));
const SETTING = settingOf({ masks: [{ pattern: '\\d+ms' }] });

describe('whether a take is the same run', () => {
  function check(name: string, old: EventJson[], take: EventJson[], same: boolean): void {
    it(`${same ? 'is' : 'is not'} with ${name}`, () =>
      assert.equal(isSameRun(fixtureOf(old), fixtureOf(take), SETTING), same));
  }
  check(
    'other times and cuts',
    [stdout('a'), stdout('b\n')],
    [{ ...stdout('ab\n'), time_ms: 9 }, exit({ code: 0 })],
    true,
  );
  check('other masked text', [stdout('1ms\n')], [stdout('2ms\n')], true);
  check(
    'keys in another order',
    [grpc('request', { payload: { a: 1, b: 2 } })],
    [grpc('request', { payload: { b: 2, a: 1 } })],
    true,
  );
  check('other text', [stdout('a\n')], [stdout('a')], false);
  check('another exit code', [FAILS], [exit({ code: 2 })], false);
  check('more input', [stdin('y\n')], [stdin('y\ny\n')], false);
  check('a signal less', [INTERRUPT], [], false);
  check('a new file', [], [event('file', { path: 'a', lines: [] })], false);
  check('another request', [grpc('request')], [grpc('request', { payload: { a: 1 } })], false);

  it('is not with another big number', () => {
    const { text } = fixtureOf([grpc('request', { payload: { id: 777 } })]).source;
    const withId = (id: string) => parsed(text.replace('777', id));
    assert.equal(isSameRun(withId('9007199254740993'), withId('9007199254740992'), SETTING), false);
  });

  it('is not once the person has had to close stdin', () => {
    assert.equal(isSameRun(fixtureOf([]), fixtureOf([], { stdin_closed: true }), SETTING), false);
  });
});

describe('what a take would lose', () => {
  function check(name: string, old: EventJson[], take: EventJson[], loss: string | undefined): void {
    it(name, () => assert.equal(findLoss(fixtureOf(old), fixtureOf(take), RULES), loss));
  }
  check('success', [], [FAILS], 'it succeeded when recorded, now exits 1');
  check('the exit code', [FAILS], [exit({ code: 7 })], 'it exited 1 when recorded, now exits 7');
  check(
    'the error',
    [stderr('no list\n'), FAILS],
    [stderr('refused\n'), FAILS],
    'it fails differently: refused',
  );
  check(
    'a part of the error',
    [stderr('a\nb\n'), FAILS],
    [stderr('a\n'), FAILS],
    'it fails differently: part of its error is gone',
  );
  check(
    'an error on stdout',
    [stdout('no list\n'), stderr('failed\n'), FAILS],
    [stdout('refused\n'), stderr('failed\n'), FAILS],
    'it fails differently: refused',
  );
  check(
    'the cause of an abort',
    [stderr('a\n'), exit({ signal: 'SIGABRT' })],
    [stderr('b\n'), exit({ signal: 'SIGABRT' })],
    'it fails differently: b',
  );
  check('an answer', CALL, refusal(14), 'it loses the recorded response of /a.B/Get');
  check(
    'one of two answers',
    [...CALL, ...CALL],
    [...CALL, ...refusal(14)],
    'it loses the recorded response of /a.B/Get',
  );
  check("the daemon's own error", refusal(5), refusal(14), 'it loses the recorded error 5 of /a.B/Get');
  check('nothing by succeeding', [stderr('no\n'), FAILS], [stdout('yes\n')], undefined);
  check('nothing by masked text', [stderr('1ms\n'), FAILS], [stderr('2ms\n'), FAILS], undefined);
  check('nothing by a further call', CALL, [...CALL, ...CALL], undefined);
  check('nothing by a shorter stream', [grpc('recv'), grpc('recv')], [grpc('recv')], undefined);
  check(
    'nothing by being interrupted later',
    [stdout('1\n'), INTERRUPT, exit({ signal: 'SIGINT' })],
    [stdout('1\n2\n'), INTERRUPT, exit({ signal: 'SIGINT' })],
    undefined,
  );

  const failingWithKey = (letter: string) => [
    stderr(`-----BEGIN PRIVATE` + ` KEY-----\n${letter.repeat(64)}\n`),
    FAILS,
  ];
  check(
    'the error, without quoting a key',
    failingWithKey('a'),
    failingWithKey('b'),
    'it fails differently: ‹private key›',
  );
});
