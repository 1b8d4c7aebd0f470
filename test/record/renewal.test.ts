import assert from 'node:assert/strict';
import fc from 'fast-check';
import { exactly } from '../../src/base/lines';
import { recordedOutput } from '../../src/model/channels';
import { onlyStep } from '../../src/model/fixture';
import { findHunks } from '../../src/model/hunks';
import { isSameRun, renewChanges, renewWhole } from '../../src/record/renewal';
import { styles, write } from '../formats/json/layouts';
import { answer, get, http, post, ws } from '../peers/support';
import { event, exit, stdin, stdout, type EventJson } from '../support/fixtures';
import { fixtureOf, parsed } from '../support/parsed';
import { forAll } from '../support/property';
import { settingOf } from './settings';

const SETTING = settingOf({
  masks: [{ pattern: 'job-\\d+' }],
  peers: { api: { protocol: 'http', ignore: ['nonce'] }, pool: { protocol: 'http', order: 'any' } },
});
const FORMAT_2 = { format: 2 };
const DONE = exit({ code: 0 });

const call = (path: string, text = 'ok', peer = 'api') => [get(path, { peer, checked: [] }), answer(text)];
const served = (headers: object, more: object = {}) => [
  get('/a', { peer: 'api', checked: [] }),
  http('response', { status: 200, headers, ...more }),
];
const sent = (headers: object, more: object = {}) => [
  post({ peer: 'api', headers, checked: Object.keys(headers).filter((name) => name === 'range'), ...more }),
  answer('ok'),
];
const streamed = (first: string, ...rest: string[]) => [
  ...call('/a', first),
  ...rest.map((text) => http('chunk', { text })),
];
const later = (events: EventJson[]) => events.map((each, at) => ({ ...each, time_ms: 50 + at }));

const SAME: Record<string, [EventJson[], EventJson[]]> = {
  'the date and ids of an answer': [
    served({
      Date: 'Mon, 28 Dec 2026 10:00:00 GMT',
      'X-Request-Id': 'a',
      'cf-ray': '1',
      'x-ratelimit-remaining': '9',
    }),
    served({
      Date: 'Tue, 29 Dec 2026 11:00:00 GMT',
      'X-Request-Id': 'b',
      Age: '3',
      'x-ratelimit-remaining': '8',
    }),
  ],
  "a cookie's expiry": [
    served({ 'set-cookie': 'a=b; Expires=Mon, 28 Dec 2026 10:00:00 GMT' }),
    served({ 'set-cookie': 'a=b; Expires=Tue, 29 Dec 2026 11:00:00 GMT' }),
  ],
  'a masked field and a request id in a body, with its length and tag': [
    served({ 'content-length': '9', etag: 'x' }, { json: { job: 'job-1', request_id: 'a' } }),
    served({ 'content-length': '10', etag: 'y' }, { json: { job: 'job-22', request_id: 'b' } }),
  ],
  'the value of a request header that is not checked': [
    sent({ 'user-agent': 'a/1' }),
    sent({ 'user-agent': 'a/2' }),
  ],
  'ignored and masked fields of a request': [
    sent({}, { json: { nonce: 1, job: 'job-1' } }),
    sent({}, { json: { nonce: 2, job: 'job-2' } }),
  ],
  'the headers that a recording leaves out': [
    [
      get('/a', { peer: 'api', checked: true, headers: { 'User-Agent': 'a/1', Accept: '*/*' } }),
      answer('ok', { headers: { Date: 'now', Server: 'a', 'Transfer-Encoding': 'chunked' } }),
    ],
    [get('/a', { peer: 'api', checked: true }), answer('ok', { chunked: true })],
  ],
  'server-sent events that were stored as text': [
    streamed('data: {"a": 1}\n\n', 'data: b\n\n'),
    served({}, { chunked: true, spaced: true, sse: [{ data: { a: 1 } }, { data: 'b' }] }),
  ],
  'fewer chunks': [streamed('a', 'b', 'c'), streamed('abc')],
  'more chunks': [streamed('abc'), streamed('', 'ab', 'c')],
  'an order that the peer allows': [
    [...call('/a', '1', 'pool'), ...call('/b', '2', 'pool')],
    [...call('/b', '2', 'pool'), ...call('/a', '1', 'pool')],
  ],
};

const CHANGED: Record<string, [EventJson[], EventJson[]]> = {
  'a header of an answer': [served({ 'x-mode': 'a' }), served({ 'x-mode': 'b' })],
  'the tag of the same body': [served({ etag: 'a' }), served({ etag: 'b' })],
  'a header of an answer that is gone': [served({ 'x-mode': 'a', b: 'b' }), served({ b: 'b' })],
  'a compared header that is gone': [
    [get('/a', { peer: 'api', checked: true, headers: { range: 'a' } }), answer('ok')],
    [get('/a', { peer: 'api', checked: true }), answer('ok')],
  ],
  'a server-sent event': [served({}, { sse: [{ data: [1] }] }), served({}, { sse: [{ data: [2] }] })],
  'a status': [served({}), served({}, { status: 201 })],
  'a checked header': [sent({ range: 'a' }), sent({ range: 'b' })],
  'a new header of a request': [sent({}), sent({ 'x-mode': 'a' })],
  'a header that has become a secret': [sent({ 'x-own': 'abc' }), sent({ 'x-own': '${secret.X_OWN}' })],
  'the end of a stream': [streamed('a', 'b'), streamed('a', 'b', 'c')],
  'the order of strict calls': [
    [...call('/a'), ...call('/b')],
    [...call('/b'), ...call('/a')],
  ],
  'the answers to equal requests': [
    [...call('/a', '1', 'pool'), ...call('/a', '2', 'pool')],
    [...call('/a', '2', 'pool'), ...call('/a', '1', 'pool')],
  ],
};

function renewed(
  old: EventJson[],
  take: EventJson[],
  metadata: Record<string, unknown> = FORMAT_2,
  setting = SETTING,
) {
  const before = fixtureOf(old, { ...metadata, duration: 1 });
  const after =
    renewChanges(before, fixtureOf(later(take), { ...FORMAT_2, duration: 2 }), setting) ??
    assert.fail('not merged');
  const hunks = findHunks('stdout', before.source.text, after.source.text, exactly);
  const lines = (side: 'removed' | 'added') =>
    hunks.flatMap((hunk) => hunk[side].map((line) => line.trim().replace(/,$/, '')));
  return { after, removed: lines('removed'), added: lines('added') };
}

describe('a take against its recording', () => {
  for (const [name, [old, take]] of Object.entries(SAME)) {
    it(`is the same run with ${name}, which a real change leaves as it was`, () => {
      assert.ok(isSameRun(fixtureOf(old, FORMAT_2), fixtureOf(later(take), FORMAT_2), SETTING));
      const { removed, added } = renewed(
        [...old, stdout('job-1\nold\n')],
        [...take, stdout('job-2\n'), stdout('new\n')],
      );
      assert.deepEqual([removed, added], [['"old\\n"'], ['"new\\n"']]);
    });
  }
  for (const [name, [old, take]] of Object.entries(CHANGED)) {
    it(`is another run with ${name}`, () => {
      assert.ok(!isSameRun(fixtureOf(old, FORMAT_2), fixtureOf(take, FORMAT_2), SETTING));
      assert.deepEqual(
        renewed(old, take).after.steps[0].events.map(({ data }) => data),
        fixtureOf(take).steps[0].events.map(({ data }) => data),
      );
    });
  }

  it('changes one field of an answer, and not its time, its date or its masked field', () => {
    const answerAt = (second: number, state: string) =>
      served(
        { date: `Tue, 29 Dec 2026 11:00:0${second} GMT` },
        { json: { job: `job-${second}`, state, n: 1 } },
      );
    const { removed, added } = renewed(answerAt(1, 'a'), answerAt(2, 'b'));
    assert.deepEqual([removed, added], [['"state": "a"'], ['"state": "b"']]);
  });

  it('adds a call and its output in their place, at a time between those of its neighbours', () => {
    const [first, last] = [
      [...call('/a'), stdout('a\n')],
      [...call('/c'), stdout('c\n'), DONE],
    ];
    const take = [...first, ...call('/b'), stdout('b\n'), ...last];
    const { after, removed } = renewed([...first, ...last], take);
    assert.deepEqual(removed, []);
    assert.deepEqual(JSON.parse(after.source.text), {
      metadata: { args: ['app'], format: 2, duration: 1 },
      events: take,
    });
  });

  it('keeps the masked lines of a file that has changed', () => {
    const file = (...lines: string[]) => [event('file', { path: 'a', lines })];
    const { removed, added } = renewed(file('job-1\n', 'a\n'), file('new\n', 'job-2\n', 'a\n'));
    assert.deepEqual([removed, added], [[], ['"new\\n"']]);
  });

  it('takes the new times of a program that pauses for longer than a replay would wait', () => {
    const pausing = (ms: number) =>
      fixtureOf([ws('open', { peer: 'api' }), ws('send', { text: 'a' }, ms)], FORMAT_2);
    assert.ok(isSameRun(pausing(10), pausing(900), SETTING));
    assert.ok(!isSameRun(pausing(10), pausing(5000), SETTING));
    assert.equal(renewChanges(pausing(10), pausing(5000), SETTING), undefined);
    const whole = renewWhole(pausing(10), pausing(5000), SETTING);
    assert.equal(typeof whole === 'string' ? whole : whole.source.text, pausing(5000).source.text);
  });

  describe('of an older format', () => {
    const OLD = [get('/a', { peer: 'api', headers: { range: 'a' } }), answer('${secret.KEY}')];
    const TAKE = [
      get('/a', { peer: 'api', headers: { range: 'a' }, checked: ['range'] }),
      answer('${secret.KEY#ab}'),
    ];

    it('is another run if it prints a credential that only format 2 can check', () =>
      assert.ok(
        !isSameRun(
          fixtureOf([stdout('${secret.KEY}')], { format: 1 }),
          fixtureOf([stdout('${secret.KEY#ab}')], FORMAT_2),
          SETTING,
        ),
      ));

    it('is the same run in spite of what format 2 adds', () =>
      assert.ok(isSameRun(fixtureOf(OLD, { format: 1 }), fixtureOf(TAKE, FORMAT_2), SETTING)));

    it('is raised by an output that only format 2 checks, and by no other', () => {
      const file = (path: string, mode?: string) => event('file', { path, lines: [], mode });
      const old = fixtureOf([file('a')], { format: 1 });
      assert.ok(isSameRun(old, fixtureOf([file('a', '644')], FORMAT_2), SETTING));
      for (const take of [[file('a', '755')], [file('.b', '644'), file('a', '644')]]) {
        assert.ok(!isSameRun(old, fixtureOf(take, FORMAT_2), SETTING));
        assert.equal(renewed([file('a')], take, { format: 1 }).after.metadata.format, 2);
      }
    });

    it('is raised by a real change, and gets those additions', () => {
      const { after } = renewed(OLD, [...TAKE, stdout('more\n')], { format: 1 });
      assert.deepEqual(
        { args: after.steps[0].args, ...after.metadata },
        { args: ['app'], format: 2, duration: 1 },
      );
      assert.match(after.source.text, /"checked": \[\s*"range"\s*\][^]*KEY#ab/);
    });

    it('keeps equal instants equal if it had no format', () => {
      const { after } = renewed(
        [stdout('2026-01-01T01:00:00+01:00\na\n')],
        [stdout('2026-01-01T00:00:00Z\nb\n')],
        { masks: ['uuid'] },
      );
      assert.deepEqual([after.metadata.format, after.metadata.masks], [2, ['uuid', 'instants']]);
      assert.equal(recordedOutput(onlyStep(after)).stdout, '2026-01-01T01:00:00+01:00\nb\n');
    });

    it('is not raised under a harness', () => {
      const { after } = renewed(
        [stdout('a\n')],
        [stdout('b\n')],
        {},
        settingOf({ harness: { command: ['x'] } }),
      );
      assert.deepEqual({ args: after.steps[0].args, ...after.metadata }, { args: ['app'], duration: 1 });
    });
  });

  it('becomes the run of the take, whatever the two hold and in any layout', () => {
    const parts = [
      call('/a'),
      call('/a', 'no'),
      call('/b'),
      streamed('a', 'b'),
      call('/p', '1', 'pool'),
      [stdout('a\n')],
      [stdout('job-1\nb')],
      [stdin('y\n')],
    ];
    const runs = fc.array(fc.constantFrom(...parts), { maxLength: 6 }).map((each) => [...each.flat(), DONE]);
    forAll(fc.tuple(styles, runs, runs), 300, ([style, before, after]) => {
      const old = parsed(write({ metadata: { args: ['app'], format: 2 }, events: before }, style));
      const take = fixtureOf(later(after), FORMAT_2);
      for (const result of [renewChanges(old, take, SETTING), renewWhole(old, take, SETTING)]) {
        if (typeof result !== 'object') assert.fail(result ?? 'not merged');
        assert.ok(isSameRun(result, take, SETTING));
      }
    });
  });
});
