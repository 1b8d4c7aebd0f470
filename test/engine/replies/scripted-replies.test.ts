import assert from 'node:assert/strict';
import { fault, hold, text } from '../../../src/api/answers';
import type { Reply } from '../../../src/engine/replies/reply';
import { ScriptedReplies } from '../../../src/engine/replies/scripted-replies';
import { client, labProject } from '../../peers/grpc/lab';
import { assertAllPass, serverOf, withUpstream } from '../../peers/support';
import { needsProgram } from '../../support/needs';
import { TestProject } from '../../support/project';
import { sharedRecorder } from './support';

const KEY = 'hush-made-up-key';
const sh = (script: string) => ['sh', '-c', script];
const projectWith = (config: object = {}) =>
  TestProject.create({
    'retake.jsonc': JSON.stringify({
      env: { URL: '${peer.api.url}' },
      peers: { api: { protocol: 'http' } },
      ...config,
    }),
  });

describe('scripted replies', () => {
  const record = sharedRecorder();
  before(function () {
    needsProgram(this, 'curl', '--version');
  });

  it('get the fields of a request, and answer with event data', async () => {
    const project = projectWith();
    const replies = new ScriptedReplies({
      api: [
        ({ query }, index) => ({ status: 201, json: { index, query, next: '${peer.api.url}/b' } }),
        [{ text: 'one\n' }, { text: 'two\n' }],
        { sse: [{ data: { n: 1 } }] },
        fault(503, { message: 'down' }),
      ],
    });
    const script = `c() { curl -s -w ' %{http_code} %{content_type}\\n' "$@"; }
      c -H 'Authorization: Bearer ${KEY}' -H content-type:application/json -d "{\\"at\\":\\"$PWD\\"}" "$URL/a?x=1&x=2" | sed "s|$URL|URL|"
      c -d 'a=1&b=2' $URL/form; c -H content-type:text/plain -d 'some words' $URL/text; c $URL/none`;
    project.write({ 'calls.sh': script });
    assert.deepEqual(await record(project, 'a', ['sh', '${retake.root}/calls.sh'], replies), {
      refusal: undefined,
      printed:
        '{"index":0,"query":{"x":["1","2"]},"next":"URL/b"} 201 application/json\none\ntwo\n 200 \ndata: {"n":1}\n\n 200 text/event-stream\ndown 503 \n',
    });
    const [first, second, third] = replies.requests;
    assert.deepEqual(
      [first?.peer, first?.method, first?.path, first?.json, first?.headers.authorization],
      ['api', 'POST', '/a', { at: '${retake.work}' }, 'Bearer ${secret.AUTHORIZATION}'],
    );
    assert.deepEqual([second?.form, third?.text], [{ a: '1', b: '2' }, 'some words']);
    await assertAllPass(project, 1);
  });

  it('can be held back, and swapped for the upstream and for each other', async () => {
    const server = serverOf((_, response) => {
      replies.set('api', ({ path }) => (path === '/held' ? held : heldCame));
      response.end('live ');
    });
    const [held, heldCame] = [hold({ text: 'held ' }), hold({ text: 'second ' })];
    const replies = new ScriptedReplies();
    replies.onRequest(({ path }) => {
      if (path === '/held') heldCame.release();
      if (path !== '/release') return;
      replies.set('api', (_, index) => ({ text: `swapped ${index}` }));
      held.release();
    });
    const program = `const get = (path) => new Promise((done) => require('http').get(process.env.URL + path, (r) => r.on('data', (text) => done(String(text)))));
      (async () => {
        const live = await get('/live');
        let isAnswered = false;
        const first = get('/held').finally(() => (isAnswered = true));
        const second = await get('/other');
        const wasHeld = !isAnswered;
        await get('/release');
        console.log(live + second + wasHeld, await first + await get('/last'));
      })();`;
    await withUpstream(server, { files: { 'main.js': program } }, async (project) => {
      const { printed, refusal } = await record(project, 'a', ['node', '${retake.root}/main.js'], replies);
      assert.deepEqual([printed, refusal], ['live second true held swapped 0\n', undefined]);
    });
    assert.deepEqual(replies.requests.map(({ path }) => path).sort(), [
      '/held',
      '/last',
      '/live',
      '/other',
      '/release',
    ]);
  });

  const cycle: Record<string, unknown> = {};
  cycle.json = cycle;
  const FAILURES: Record<string, [Reply, RegExp]> = {
    throws: [() => assert.fail('not this'), /threw: not this/],
    rejects: [() => Promise.reject(new Error('later')), /threw: later/],
    'runs out': [[], /ran out after 0 answers/],
    'returns nothing': [() => undefined as never, /gave no answer/],
    'returns a string': [() => 'hi' as never, /not valid: "answer" must be an object/],
    'returns an empty list': [[[]], /not valid: it is an empty list/],
    'returns a cycle': [[cycle], /not JSON/],
    'misspells a key': [[{ staus: 404 }], /"answer.staus" is not a known key. Did you mean "status"/],
    'has a wrong status': [[{ status: 7 }], /"answer.status" must be from 200/],
    'has a wrong block': [[[text('a'), { type: 'text' }]], /"answer\[1\].text" is missing/],
    'goes on after a cut': [[[{ text: 'a' }, fault('cut'), { text: 'b' }]], /nothing can follow "cut"/],
    'gives blocks to no model': [[text('a')], /model blocks answer only a POST to …\/messages/],
  };
  for (const [title, [reply, why]] of Object.entries(FAILURES))
    it(`end the program, and show the request, if one ${title}`, async () => {
      const replies = new ScriptedReplies({ api: reply });
      const heard: Error[] = [];
      replies.onFailure((failure) => heard.push(failure));
      const script = `curl -s -d '{"password":"${KEY}","n":1}' "$URL/a?api_key=${KEY}-2"; sleep 600`;
      const { refusal = '' } = await record(projectWith(), 'a', sh(script), replies);
      assert.match(refusal, why);
      assert.match(
        refusal,
        /^the reply for "api" [^]*\n {2}POST \/a\?api_key=\$\{secret.*\n {2}\{"password":.*"n":1\}$/,
      );
      assert.doesNotMatch(refusal, /hush/);
      assert.deepEqual(
        heard.map(({ message }) => message),
        [refusal],
      );
    });

  it('refuse a name that would never be asked, before the program starts', async () => {
    const proxied = projectWith({ proxy: true, hosts: { 'live.test': 'allow' } });
    const cases: [TestProject, string, RegExp][] = [
      [proxied, 'apy', /"apy" cannot have a reply, since there is no such peer. Choose "api"/],
      [proxied, 'https://A.test:443/', /Write "https:\/\/a.test"/],
      [proxied, 'https://live.test', /has "allow" for it/],
      [proxied, 'http://localhost:1', /do not go through the proxy/],
      [projectWith(), 'https://a.test', /without the proxy/],
    ];
    for (const [project, name, why] of cases) {
      const replies = new ScriptedReplies({ [name]: [] });
      const { printed, refusal = '' } = await record(project, 'a', ['echo', 'ran'], replies);
      assert.match(refusal, why);
      assert.equal(printed, '');
      assert.throws(() => replies.set('other', []), /no such peer/);
    }
    assert.throws(() => new ScriptedReplies({ api: text('a') as never }), /must be a function or a list/);
  });

  it('answer for a host behind the proxy, and log what it did', async () => {
    const project = projectWith({ proxy: true, hosts: { 'ads.test': 'block' } });
    const replies = new ScriptedReplies({ 'https://api.test': [{ text: 'hello' }] });
    const { printed } = await record(
      project,
      'a',
      sh('curl -s https://ads.test/; curl -s https://api.test/me'),
      replies,
    );
    assert.equal(printed, 'hello');
    assert.deepEqual(replies.proxiedCalls, [
      { host: 'ads.test', outcome: 'blocked' },
      { host: 'api.test', outcome: 'scripted', method: 'GET', path: '/me' },
    ]);
    await assertAllPass(project, 1);
  });

  it('answer on a WebSocket, and for a program that is not installed', async () => {
    const project = projectWith({ peers: { api: { protocol: 'ws' }, absent: { protocol: 'exec' } } });
    project.write({
      'ws.js': `const socket = new (require(${JSON.stringify(require.resolve('ws'))}))(process.env.URL + '/chat');
        socket.on('message', (text) => { console.log(String(text)); if (text == 'hi') socket.send('{"n":1}'); });
        socket.on('close', (code) => console.log(code));`,
    });
    const replies = new ScriptedReplies({
      api: [{ text: 'hi' }, ({ path, json }) => [{ json: { path, json } }, { event: 'close', code: 4000 }]],
      absent: [({ args }) => ({ text: `${args?.join('+') ?? ''}\n` }), [{ text: 'no\n' }, { code: 3 }]],
    });
    const script = 'node "$0"; absent a b; absent; echo $?';
    const { printed } = await record(project, 'a', [...sh(script), '${retake.root}/ws.js'], replies);
    assert.equal(printed, 'hi\n{"path":"/chat","json":{"n":1}}\n4000\na+b\nno\n3\n');
    await assertAllPass(project, 1);
  });

  it('answer gRPC calls', async () => {
    const project = labProject({ protos: ['lab.proto'] });
    const replies = new ScriptedReplies({
      lab: [
        ({ payload }) => ({ payload }),
        { status: { code: 5, message: 'gone' } },
        [{ payload: { count: 1 } }, { payload: { count: 2 } }],
        [],
        { payload: { count: 3 } },
      ],
    });
    const steps = [
      'call:Echo only:0a0161 read status call:Fail only:0a0161 status',
      'call:Repeat only:0a0161 read read status call:Last send:0a0161 end read status',
    ];
    const { printed, refusal } = await record(project, 'a', client(steps.join(' ')), replies);
    assert.equal(refusal, undefined);
    assert.equal(printed, '0a0161\nstatus 0\nstatus 5 gone\n1001\n1002\nstatus 0\n1003\nstatus 0\n');
    await assertAllPass(project, 1);
  });
});
