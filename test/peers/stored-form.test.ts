import assert from 'node:assert/strict';
import { gzipSync } from 'node:zlib';
import { applyEdits } from '../../src/json/splice';
import { faultOffers } from '../../src/peers/http/insert-fault';
import { resultFor, retake, retakeJson } from '../support/cli';
import { needsProgram } from '../support/needs';
import { parsed } from '../support/parsed';
import type { TestProject } from '../support/project';
import { assertAllPass, record, serverOf, storedTraffic, withUpstream, type Handler } from './support';

const A = 'a.session.json';
const DATE = 'Wed, 01 Jan 2020 00:00:00 GMT';
const EVENTS = { 'content-type': 'text/event-stream' };
const sh = (script: string) => ['sh', '-c', script];

describe('the headers of a recording', () => {
  const routes: Record<string, Handler> = {
    '/whole': (_, response) => response.setHeader('content-length', 2).end('ok'),
    '/chunked': (_, response) => response.write('{"a":', () => response.end('1}')),
    '/gzip': (_, response) =>
      response.setHeader('content-encoding', 'gzip').end(gzipSync('ok', { level: 0 })),
    '/cut': (_, response) => response.setHeader('content-length', 9).write('half', () => response.destroy()),
    '/cookie': (_, response) => response.setHeader('set-cookie', `lang=en; Expires=${DATE}`).end(),
    '/missing': (_, response) => response.writeHead(404, { 'content-length': 0 }).end(),
  };
  const server = () =>
    serverOf((request, response, body) => {
      const usual = { date: DATE, server: 'a/1', 'x-request-id': 'r1', 'x-mode': 'b' };
      for (const [name, value] of Object.entries(usual)) response.setHeader(name, value);
      routes[request.url ?? '']?.(request, response, body);
    });

  before(function () {
    needsProgram(this, 'curl', '--version');
  });

  it('are those of a response that say something, and the program sees the same in a replay', async () => {
    const script = `curl -sI $URL/whole; for path in ${Object.keys(routes).join(' ')}; do curl -si --compressed $URL$path; done`;
    let printed = '';
    const project = await withUpstream(
      server(),
      {},
      async (made) => (printed = await record(made, 'a', sh(script))),
    );
    const responses = storedTraffic(project, 'a').filter(({ event }) => event === 'response');
    assert.deepEqual(
      responses.map(({ headers, chunked }) =>
        [...Object.keys(headers as object), ...(chunked ? ['(chunked)'] : [])].join(' '),
      ),
      [
        'x-mode content-length',
        'x-mode',
        'x-mode (chunked)',
        'x-mode content-encoding',
        'x-mode content-length',
        'date x-mode set-cookie',
        'x-request-id x-mode',
      ],
    );
    assert.match(printed, /Content-Length: 2\r\n[^]*?ok[^]*?Transfer-Encoding: chunked\r\n\r\n\{"a":1\}/);
    await assertAllPass(project, 1);
  });

  it('include those that "keepHeaders" names', async () => {
    const project = await withUpstream(server(), { config: { keepHeaders: ['Date'] } }, async (made) =>
      assert.equal(
        await record(made, 'a', sh('curl -si $URL/whole | grep -e ^date -e ^server')),
        `date: ${DATE}\r\n`,
      ),
    );
    await assertAllPass(project, 1);
  });

  it('are those of a request that are compared, and amend stores one that comes to be', async () => {
    const files = { 'a.sh': 'curl -s -H "x-region: eu" $URL/whole' };
    const project = await withUpstream(server(), { files }, (made) => record(made, 'a', ['sh', 'a.sh']));
    const request = { peer: 'api', event: 'request', method: 'GET', path: '/whole', checked: true };
    assert.deepEqual(storedTraffic(project, 'a')[0], request);

    project.replace('a.sh', '-s', '-s -H "prefer: less"');
    project.replace('retake.jsonc', '"protocol"', '"matchHeaders": ["x-region"], "protocol"');
    const { verdict, reason } = resultFor(await retakeJson(project, ['run']), A);
    assert.equal(verdict, 'diverged');
    assert.match(reason, /\+ headers\.prefer: "less"\n\+ headers\.x-region: "eu"/);
    await retake(project, ['amend', '--yes']);
    assert.deepEqual(storedTraffic(project, 'a')[0], {
      ...request,
      headers: { prefer: 'less', 'x-region': 'eu' },
    });
    assert.match(project.read(A), /^ {6}"headers": \{"prefer": "less", "x-region": "eu"\},?$/m);
    await assertAllPass(project, 1);
  });
});

describe('recorded server-sent events', () => {
  /** Prints each chunk as it comes, but not the id, and follows a link. It tries again if the stream breaks. */
  const READER = `
const read = (path) => require('http').get(path, (response) => {
  let text = '';
  response.on('data', (chunk) => (text += '<' + chunk + '>')).on('error', () => read(path)).on('end', () => {
    console.log(text.replace(/job-\\d+/g, 'job'));
    const [, next] = /"next":"([^"]*)"/.exec(text) ?? [];
    if (next) read(next);
  });
});
read(process.env.URL + '/events');`;
  const live = { env: { KEY: 'hush-listed-1' } };
  let project: TestProject;
  let [word, calls] = ['old', 0];
  const texts: string[] = [];
  let printed: string;

  before(async () => {
    const server = serverOf(({ url, headers }, response) => {
      if (url !== '/events') return void response.end('followed');
      const stream = [
        `event: start\ndata: {"id":"job-${++calls}","next":"http://${headers.host ?? ''}/next"}\n\n`,
        `data: {"access_token":"hush-issued-1","key":"${live.env.KEY}"}\n\n`,
        `: ping\n\ndata: {"text":"${word} é"}\n\ndata: [DONE]\n\n`,
      ].join('');
      const cut = stream.indexOf('-issued');
      response.writeHead(200, EVENTS).write(stream.slice(0, cut), () => response.end(stream.slice(cut)));
    });
    const config = { secrets: ['KEY'], masks: [{ pattern: 'job-\\d+' }] };
    const files = { 'read.js': READER.replace("'<' + chunk + '>'", 'chunk') };
    project = await withUpstream(server, { config, files }, async (made) => {
      printed = await record(made, 'a', ['node', 'read.js'], live);
      texts.push(made.read(A));
      for (word of ['old', 'new']) {
        await retake(made, ['record', '--again', '--yes', A], live);
        texts.push(made.read(A));
      }
    });
  });

  it('take one line each, with placeholders for a link and for secrets, of which one came in two chunks', () => {
    assert.match(printed, /"old é"[^]*followed/);
    assert.equal(
      /"sse": \[\n(.*?)\n *\]\n/s.exec(texts[0] ?? '')?.[1]?.replace(/^ +/gm, ''),
      [
        '{"event": "start", "data": {"id": "job-1", "next": "${peer.api.url}/next"}},',
        '{"data": {"access_token": "${secret.ACCESS_TOKEN}", "key": "${secret.KEY}"}},',
        '": ping\\n\\n",',
        '{"data": {"text": "old é"}},',
        '{"data": "[DONE]"}',
      ].join('\n'),
    );
    assert.doesNotMatch(texts.join(), /hush/);
  });

  it('change only where the stream has, when they are recorded again', () => {
    const withoutClock = (text = '') => text.replace(/"clock_start_unix": \d+/, '');
    assert.equal(texts[1], texts[0]);
    assert.equal(withoutClock(texts[2]), withoutClock(texts[0]).replaceAll('old é', 'new é'));
  });

  it('replay, also after an inserted fault', async () => {
    await assertAllPass(project, 1);
    const text = project.read(A);
    const offer = faultOffers(parsed(text), text.indexOf('"sse"')).find(({ title }) =>
      title.endsWith('cut short'),
    );
    project.write({ [A]: applyEdits(text, offer?.edits ?? assert.fail('no offer')) });
    assert.equal(storedTraffic(project, 'a')[2]?.event, 'cut');
    await assertAllPass(project, 1);
  });

  it('reach the program one by one, in a recording and in a replay', async () => {
    const server = serverOf((_, response) => response.writeHead(200, EVENTS).end('data: 1\n\ndata: 2\n\n'));
    const own = await withUpstream(server, { files: { 'read.js': READER } }, async (made) =>
      assert.equal(await record(made, 'a', ['node', 'read.js']), '<data: 1\n\n><data: 2\n\n>\n'),
    );
    await assertAllPass(own, 1);
  });
});
