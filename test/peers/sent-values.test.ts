import assert from 'node:assert/strict';
import path from 'node:path';
import { resultFor, retakeJson, type JsonReport } from '../support/cli';
import {
  cramFile,
  event,
  exit,
  fixtureText,
  run,
  shellWith,
  stdout,
  type EventJson,
} from '../support/fixtures';
import { TestProject } from '../support/project';
import { answer, get, http, post, ws } from './support';
import { CLIENT } from './ws-client';

const [OLD, NEW] = ['0b9e7c52-6f1d-4a38-9c47-2d5e8a1f3b60', '5d1f03aa-1111-4222-8333-944444444444'];
const UUID = { preset: 'uuid', numbered: true };
const CONFIG = {
  fixtures: ['*.session.json', '*.t'],
  env: { URL: '${peer.api.url}', LAB_URL: '${peer.lab.url}' },
  peers: {
    api: { protocol: 'http', ignore: ['nonce'] },
    tool: { protocol: 'exec' },
    lab: { protocol: 'grpc', protos: ['echo.proto'] },
  },
};
const PROTO = `syntax = "proto3"; package lab; message Text { string text = 1; }
  service Lab { rpc Echo(Text) returns (Text); }`;

/** Its shell exits 1 unless the commands print `wanted`. */
function expecting(commands: string, wanted: string, events: EventJson[], masks: object[] = [UUID]): string {
  return shellWith({ format: 2, masks }, `test "$(${commands})" = '${wanted}'`, ...events);
}

const posts = (body: string) => `curl -s -d '${body}' $URL/a`;
const json = (value: object) => http('response', { status: 200, json: value });
const echo = (step: string, text: string) =>
  event('grpc', { method: '/lab.Lab/Echo', event: step, payload: { text } });
const encoded = (text: string) => `0a24${Buffer.from(text).toString('hex')}`;

const PASSING = {
  body: expecting(posts(`{"id":"${NEW}"}`), `{"for":"${NEW}","${NEW}":1}`, [
    post({ json: { id: OLD } }),
    json({ for: OLD, [OLD]: 1 }),
  ]),
  header: expecting(`curl -s -H x-id:${NEW} -w '%header{x-of}' $URL/a`, `/jobs/${NEW}`, [
    get('/a', { headers: { 'X-Id': OLD } }),
    answer('', { headers: { 'x-of': `/jobs/${OLD}` } }),
  ]),
  binary: expecting(`curl -s $URL/a/${NEW} | tr -d '\\000'`, NEW, [
    get(`/a/${OLD}`),
    http('response', { status: 200, base64: Buffer.from(`\0${OLD}`).toString('base64') }),
  ]),
  swapped: expecting(
    `${posts('{"id":2}')}; ${posts('{"id":1}')}`,
    '{"v":"1.2","id":2,"n":1}[{"id":1},{"id":2}]',
    [
      ...[post({ json: { id: 1 } }), json({ v: '1.2', id: 1, n: 1 })],
      ...[post({ json: { id: 2 } }), json([{ id: 2 }, { id: 1 }])],
    ],
    [{ pattern: '"id":\\d+', numbered: true }],
  ),
  unnumbered: expecting(posts(NEW), OLD, [post({ text: OLD }), answer(OLD)], [{ preset: 'uuid' }]),
  steps: shellWith(
    { format: 2, masks: [UUID] },
    `curl -s $URL/a?id=${NEW}`,
    ...[get(`/a?id=${OLD}`), answer(''), exit({ code: 0 })],
    ...[run(`test "$(curl -s $URL/b)" = ${NEW}`), get('/b'), answer(OLD)],
  ),
  frame: expecting(`node client.cjs '>${NEW}' '<'`, `got ${NEW}`, [
    ws('open'),
    ws('send', { text: OLD }),
    ws('recv', { text: `got ${OLD}` }),
  ]).replace('client.cjs', '${retake.root}/client.cjs'),
  grpc: expecting(
    `node ${path.join(__dirname, 'grpc', 'client.mjs')} call:Echo only:${encoded(NEW)} read`,
    encoded(NEW),
    [echo('request', OLD), echo('response', OLD)],
  ),
  child: expecting(`tool tag ${NEW}`, `tagged ${NEW}`, [
    event('exec', { event: 'call', peer: 'tool', args: ['tag', OLD] }),
    event('exec', { event: 'stdout', text: `tagged ${OLD}` }),
    event('exec', { event: 'exit' }),
  ]),
  events: expecting(`curl -s $URL/a?id=${NEW}`, `data: {"of":"${NEW}"}`, [
    get(`/a?id=${OLD}`),
    http('response', { status: 200, sse: [{ data: { of: OLD } }] }),
  ]),
  ignored: shellWith(
    { format: 2, ignore: ['query.ts'] },
    'curl -s "$URL/a?ts=2&nonce=2"',
    ...[get('/a?ts=1&nonce=1'), answer('ok'), stdout('ok')],
  ),
};

describe('a request with a value of its own in each run', () => {
  const fixtures = { ...PASSING, compared: PASSING.ignored.replace('query.ts', 'query.other') };
  const project = TestProject.create({
    'retake.jsonc': JSON.stringify(CONFIG),
    'echo.proto': PROTO,
    'a.t': cramFile('$ curl -s $URL/a?ts=2'),
    'a.t.traffic.json': fixtureText(
      { format: 2, args: ['curl -s $URL/a?ts=2'], ignore: ['ts'] },
      get('/a?ts=1'),
      answer(''),
    ),
    'client.cjs': CLIENT,
    ...Object.fromEntries(Object.entries(fixtures).map(([name, text]) => [`${name}.session.json`, text])),
  });
  let report: JsonReport;
  before(async () => (report = await retakeJson(project, ['run'])));

  for (const name of Object.keys(PASSING)) {
    it(`gets the answer that the program expects: ${name}`, () => {
      const { verdict, reason, diff } = resultFor(report, `${name}.session.json`);
      assert.equal(verdict, 'passed', `${reason}\n${diff}`);
    });
  }

  it("passes by the ignore of a transcript's traffic file", () =>
    assert.equal(resultFor(report, 'a.t').verdict, 'passed'));

  it("diverges in a field that is not in the fixture's own ignore", () =>
    assert.match(resultFor(report, 'compared.session.json').reason, /changed: query\.ts\n/));
});
