import assert from 'node:assert/strict';
import type { Allowance } from '../../src/compare/result';
import { answer, get, http, post, ws } from '../peers/support';
import { resultFor, retake, retakeJson, type JsonReport, type JsonResult } from '../support/cli';
import { fixtureText, stdout, type EventJson } from '../support/fixtures';
import { REPOSITORY, TestProject } from '../support/project';

type Advised = JsonResult & { amendsTo?: string; varying?: Allowance; locked?: boolean };

const CONFIG = { env: { URL: '${peer.api.url}' }, peers: { api: { protocol: 'http' } } };
const OK = answer('ok');
const UUID = '0b9e7c52-6f1d-4a38-9c47-2d5e8a1f3b60';

/** `script` has `call(path, init)`, `send(json)` and a random `id`. */
function program(script: string, events: EventJson[], metadata: object = {}): string {
  const lead = `const id = crypto.randomUUID(), call = (path, init) => fetch(process.env.URL + path, init).then((r) => r.text()),
    send = (json) => call('/a', { method: 'POST', body: JSON.stringify(json) });`;
  return fixtureText(
    { format: 2, args: [process.execPath, '--input-type=module', '-e', lead + script], ...metadata },
    ...events,
  );
}

const SOCKET = `const { default: Socket } = await import('${REPOSITORY}/node_modules/ws/wrapper.mjs');
  const socket = new Socket(process.env.URL.replace('http', 'ws')); socket.on('open', () => socket.send('ping ' + id)).on('message', () => socket.close());`;

const VARYING: Record<string, [fixture: string, advice: RegExp]> = {
  query: [
    program("await call('/a?q=1&nonce=' + id)", [get('/a?q=1&nonce=x'), OK]),
    /"ignore": \["query\.nonce"\] to the peer "api"/,
  ],
  dotted: [program("await call('/a?page.id=' + id)", [get('/a?page.id=x'), OK]), /\["query\.page\.id"\]/],
  seconds: [
    program("await call('/a?at=' + Math.floor(Date.now() / 1000))", [get('/a?at=1700000000'), OK]),
    /\["query\.at"\]/,
  ],
  'two-calls': [
    program('await send({ id }); await send({ items: [{ n: 1, at: id }, { n: 2, at: id }] })', [
      ...[post({ json: { id: 'x' } }), OK],
      ...[post({ json: { items: [1, 2].map((n) => ({ n, at: 'x' })) } }), OK],
    ]),
    /\["json\.id", "json\.items\.\*\.at"\]/,
  ],
  key: [
    program('await send({ by: { [id]: 1 } })', [post({ json: { by: { x: 1 } } }), OK]),
    /\["json\.by\.\*"\]/,
  ],
  header: [
    program("await call('/a', { headers: { 'if-match': id } })", [
      get('/a', { headers: { 'if-match': 'x' } }),
      OK,
    ]),
    /\["headers\.if-match"\]/,
  ],
  segment: [
    program("await call('/jobs/' + id + '/log')", [get('/jobs/x/log'), OK]),
    /"pattern": "\(\?<=\^\/jobs\/\)/,
  ],
  frame: [
    program(SOCKET, [ws('open'), ws('send', { text: `ping ${UUID}` }), ws('recv', { text: 'pong' })]),
    /"masks": \["uuid"\]/,
  ],
  markup: [
    program("await call('/a', { method: 'POST', body: `<a><ref>r${process.pid}</ref><n>1</n></a>` })", [
      post({ text: '<a><ref>x</ref><n>1</n></a>' }),
      OK,
    ]),
    /"masks": \[\{"name": "value", .*"after": "ref>"\}\]/,
  ],
  printed: [
    program("await send({ ref: id }); console.log('ref', id)", [
      post({ json: { ref: UUID } }),
      OK,
      stdout(`ref ${UUID}\n`),
    ]),
    /\["json\.ref"\].*"masks": .*uuid/,
  ],
};

const CHANGED = {
  field: program('await send({ n: 2 })', [post({ json: { n: 1 } }), OK]),
  header: program("await call('/a', { headers: { prefer: 'a' } })", [get('/a', { checked: [] }), OK]),
  text: program("await send({ n: 2 }); console.log('new')", [post({ json: { n: 1 } }), OK, stdout('old\n')]),
  'extra-call': program("await send({ n: 2 }); await call('/b')", [post({ json: { n: 1 } }), OK]),
  route: program("await call('/b')", [get('/a'), OK]),
  locked: program('await send({ n: 2 })', [post({ json: { n: 1 } }), OK], { locked: true }),
  both: program('await send({ n: 2, id })', [post({ json: { n: 1, id: 'x' } }), OK]),
  echo: program('if ((await send({ id })) !== id) process.exit(1)', [
    post({ json: { id: 'x' } }),
    http('response', { status: 200, text: 'x' }),
  ]),
};

function projectOf(fixtures: Record<string, string>, config: object = CONFIG): TestProject {
  const files = Object.entries(fixtures).map(([name, text]) => [`${name}.session.json`, text] as const);
  return TestProject.create({ 'retake.jsonc': JSON.stringify(config), ...Object.fromEntries(files) });
}

describe('a request with a random field', () => {
  const project = projectOf(
    Object.fromEntries(Object.entries(VARYING).map(([name, [text]]) => [name, text])),
  );
  let report: JsonReport;
  before(async () => (report = await retakeJson(project, ['run'])));

  for (const [name, [, advice]] of Object.entries(VARYING)) {
    it(`is unstable, with what to add: ${name}`, () => {
      const { verdict, reason } = resultFor(report, `${name}.session.json`);
      assert.equal(verdict, 'unstable', reason);
      assert.match(reason, advice);
    });
  }

  it('passes with just what its own result advises', async () => {
    const files = report.results.flatMap(({ fixture, varying }: Advised) => {
      const config = {
        ...CONFIG,
        masks: varying?.masks,
        peers: { api: { protocol: 'http', ignore: varying?.ignore.api } },
      };
      return [
        [`in-${fixture}/retake.jsonc`, JSON.stringify(config)] as const,
        [`in-${fixture}/a.session.json`, project.read(fixture)] as const,
      ];
    });
    const { results } = await retakeJson(TestProject.create(Object.fromEntries(files)), ['run']);
    assert.deepEqual(
      results.map(({ verdict, reason }) => verdict + reason),
      Object.keys(VARYING).map(() => 'passed'),
    );
  });

  it('is found in a gRPC message too', async () => {
    const parcels = TestProject.copyOfExample('parcels');
    parcels.replace('parcels.mjs', "'Track', encode(Number(args[0]))", "'Track', encode(process.pid)");
    const [result]: Advised[] = (await retakeJson(parcels, ['run', 'sessions/track.session.json'])).results;
    assert.deepEqual([result?.verdict, result?.varying?.ignore], ['unstable', { depot: ['payload.id'] }]);
  });

  it('is not amended', async () => {
    const { status, stderr } = await retake(project, ['amend', '--yes', 'query.session.json']);
    assert.deepEqual([status, project.read('query.session.json')], [1, VARYING.query?.[0]]);
    assert.match(stderr, /Not amended: .*"ignore": \["query\.nonce"\]/);
  });
});

describe('a request that has changed', () => {
  const project = projectOf(CHANGED);
  let report: JsonReport;
  const resultOf = (name: string): Advised => resultFor(report, `${name}.session.json`);
  before(async () => (report = await retakeJson(project, ['run'])));

  it('is diverged, and offers amend only where that works', () => {
    assert.deepEqual(new Set(report.results.map(({ verdict }) => verdict)), new Set(['diverged']));
    const offered = Object.keys(CHANGED).flatMap((name) =>
      resultOf(name).amendsTo ? [[name, resultOf(name).amendsTo]] : [],
    );
    assert.deepEqual(Object.fromEntries(offered), { field: 'passed', header: 'passed', text: 'changed' });
  });

  it('also names a field that varies beside it', () => {
    assert.deepEqual(resultOf('both').varying, { ignore: { api: ['json.id'] }, masks: [] });
    assert.match(resultOf('both').reason, /First add "ignore": \["json\.id"\]/);
  });

  it('says that a value which the answer repeats must be steady', () =>
    assert.match(resultOf('echo').reason, /make the value steady/));

  it('has amend first in the report, and nothing that refuses a locked fixture', async () => {
    const { stdout: text } = await retake(project, ['run', 'field.session.json', 'locked.session.json']);
    assert.match(
      text,
      /run: retake amend field\.session\.json\n.*run: retake record --again field\.session\.json\n.*A locked fixture/,
    );
  });

  it('passes after that amend, which lists a new header as checked and leaves a locked fixture', async () => {
    const names = ['field', 'header', 'locked'].map((name) => `${name}.session.json`);
    const { stderr } = await retake(project, ['amend', '--yes', ...names]);
    assert.match(
      stderr,
      /Not amended: locked\.session\.json: it is locked[^]*Amended field[^]*Amended header/,
    );
    assert.match(project.read('header.session.json'), /"checked": \[\s*"prefer"\s*\]/);
    assert.equal(project.read('locked.session.json'), CHANGED.locked);
  });

  it('offers amend under a harness too', async () => {
    const harnessed = projectOf(
      { field: CHANGED.field },
      { ...CONFIG, harness: { command: ['sh', '-c', 'exit 1'] } },
    );
    const [result]: Advised[] = (await retakeJson(harnessed, ['run'])).results;
    assert.deepEqual([result?.verdict, result?.amendsTo], ['diverged', 'passed']);
  });
});
