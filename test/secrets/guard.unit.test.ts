import assert from 'node:assert/strict';
import { gzipSync } from 'node:zlib';
import { withoutLeaks } from '../../src/compare/hidden-result';
import { judge } from '../../src/compare/judge';
import { judgedResult } from '../../src/compare/result';
import type { Fixture } from '../../src/model/fixture';
import { findLeak, type Guard } from '../../src/secrets/guard';
import { actualOf, rulesOf } from '../compare/runs';
import { event, stderr, stdin, stdout } from '../support/fixtures';
import { fixtureOf, parsed } from '../support/parsed';

const tokenOf = (id: number) => 'gh' + `p_${String(id).padStart(36, 'a')}`;
const TOKEN = tokenOf(1);
const edge = (word: string) => `-----${word} PRIVATE` + ' KEY-----\n';
const NONE: Guard = { secrets: new Map(), allowed: [] };
const secret = (value: string): Guard => ({ ...NONE, secrets: new Map([['PASS', value]]) });
const base64 = (text: string) => Buffer.from(`\xff${text}`, 'latin1').toString('base64');
const packed = (text: string) => ({ base64: gzipSync(`a\n${text}\n${text}`).toString('base64') });
const call = (payload: unknown) => event('grpc', { method: '/a.B/C', event: 'request', payload });

describe('the check for leaks', () => {
  const places: [where: string, holding: (value: string) => Fixture][] = [
    ['line 2 of stdout', (value) => fixtureOf([stdout(`a\n${value.slice(0, 5)}`), stdout(value.slice(5))])],
    ['line 1 of stderr', (value) => fixtureOf([event('stderr', { base64: base64(value) })])],
    ['line 1 of stdin', (value) => fixtureOf([stdin(value.slice(0, 5)), stdin(value.slice(5))])],
    ['line 1 of run_error', (value) => fixtureOf([], { run_error: value })],
    ['line 1 of the command', (value) => fixtureOf([], { args: ['app', value] })],
    ['line 1 of the output file "o"', (value) => fixtureOf([event('file', { path: 'o', lines: [value] })])],
    ['line 1 of the file "i"', (value) => fixtureOf([], { files: { i: { base64: base64(value) } } })],
    [
      'the compressed data at line 1 of the file "i"',
      (value) => fixtureOf([], { files: { i: packed(value) } }),
    ],
    ['the compressed data at line 1 of stdout', (value) => fixtureOf([event('stdout', packed(value))])],
    ['line 7 of the fixture', (value) => fixtureOf([], { env: { A: value } })],
    ['line 15 of the fixture', (value) => fixtureOf([call({ auth: value })])],
  ];
  for (const [where, holding] of places) {
    it(`names ${where}, and not the value`, () => {
      const leak = findLeak(holding(TOKEN), undefined, NONE) ?? '';
      assert.ok(leak.startsWith(`${where} holds a credential (GitHub token).`), leak);
      assert.ok(!leak.includes(TOKEN.slice(4)));
      assert.equal(
        findLeak(holding('open sesame'), undefined, secret('open sesame')),
        `${where} holds the value of the secret PASS. Keep it out of that text.`,
      );
    });
  }

  it('finds a secret that is a number in a server-sent event', () => {
    const response = event('http', { event: 'response', status: 200, sse: [{ data: { pin: 73825300 } }] });
    assert.match(findLeak(fixtureOf([response]), undefined, secret('73825300')) ?? '', /secret PASS/);
  });

  it('finds a secret that the JSON spells in its own way', () => {
    const { text } = fixtureOf([call({ auth: 'a&b"c' })]).source;
    const leak = findLeak(parsed(text.replace('&', '\\u0026')), undefined, secret('a&b"c'));
    assert.match(leak ?? '', /holds the value of the secret PASS/);
  });

  it('does not find a secret in a placeholder or a duration', () => {
    const fixture = fixtureOf([stdout('${secret.PASS}\n')], { duration: 912345 });
    for (const value of ['secret', 'PASS', '1234'])
      assert.equal(findLeak(fixture, undefined, secret(value)), undefined);
  });

  it('lets a credential stay, wherever it moves and however it is cut, but no other join it', () => {
    const key = [edge('BEGIN'), `${'k'.repeat(64)}\n`, edge('END')];
    const old = fixtureOf([stdout(key.join('') + TOKEN)]);
    const moved = [...key.map(stderr), stderr(TOKEN.slice(0, -2)), stderr(`${TOKEN.slice(-2)}\n`)];
    assert.equal(findLeak(fixtureOf(moved), old, NONE), undefined);
    assert.match(findLeak(fixtureOf([...moved, stderr(tokenOf(2))]), old, NONE) ?? '', /^line 5 of stderr/);
  });

  it('lets through only what is allowed', () => {
    const guard = { ...NONE, allowed: [`^${TOKEN}$`] };
    const cut = [stdout(TOKEN.slice(0, -2)), stdout(`${TOKEN.slice(-2)}\n`)];
    assert.equal(findLeak(fixtureOf(cut), undefined, guard), undefined);
    assert.match(
      findLeak(fixtureOf([...cut, stdout(tokenOf(2))]), undefined, guard) ?? '',
      /^line 2 of stdout/,
    );
  });

  it('checks 16 MiB of known credentials without reading the old fixture for each', () => {
    const text = Array.from({ length: 400_000 }, (_, id) => tokenOf(id)).join(' ');
    const leak = findLeak(
      fixtureOf([stdout(`${text}\n${tokenOf(400_000)}`)]),
      fixtureOf([stdout(text)]),
      NONE,
    );
    assert.match(leak ?? '', /^line 2 of stdout/);
  });
});

describe('a result on its way to a report', () => {
  it('names a secret in place of its value', () => {
    const fixture = fixtureOf([stdout('old secret\n${secret.PASS}\n')]);
    const result = judgedResult(
      fixture,
      judge(fixture, actualOf({ stdout: 'new secret\n${secret.PASS}\n' }), rulesOf()),
    );
    const { hunks, reason, detail } = withoutLeaks(
      { ...result, reason: 'a secret', detail: 'secret!' },
      secret('secret').secrets,
    );
    assert.deepEqual([reason, detail], ['a ‹value of PASS›', '‹value of PASS›!']);
    assert.deepEqual(
      hunks.map(({ removed, added, after }) => [removed, added, after].flat()),
      [['old ‹value of PASS›\n', 'new ‹value of PASS›\n', '${secret.PASS}\n']],
    );
  });
});
