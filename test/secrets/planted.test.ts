import assert from 'node:assert/strict';
import { once } from 'node:events';
import { readdirSync, statSync } from 'node:fs';
import type { AddressInfo } from 'node:net';
import { WebSocketServer } from 'ws';
import { serverOf } from '../peers/support';
import { roll, SEED } from '../soak/dice';
import { retake } from '../support/cli';
import { needsProgram } from '../support/needs';
import { REPOSITORY, TestProject } from '../support/project';
import { startOnTerminal } from '../support/terminal';

/** How a secret first reaches the program or its server. */
const SOURCES = [
  ...['argument', 'listed', 'variable', 'piped', 'typed'],
  ...['header', 'cookie', 'query', 'form', 'json', 'login'],
  ...['issuedJson', 'issuedXml', 'issuedForm', 'issuedCookie', 'issuedLink', 'issuedChunks', 'issuedFrame'],
] as const;
const ONWARDS = ['header', 'query', 'path', 'json', 'form', 'stdout', 'stderr', 'file', 'fileName'];

type Planted = Record<string, string>;

/** It gets each secret, and sends every one on in the ways that the plan says. */
const PROGRAM = String.raw`
const fs = require('node:fs');
const WebSocket = require(${JSON.stringify(`${REPOSITORY}/node_modules/ws`)});
const { own, plan, word } = JSON.parse(fs.readFileSync(process.env.OWN, 'utf8'));
const call = (path, options) => fetch(process.env.URL + path, { redirect: 'manual', ...options });
const text = async (path, options) => (await call(path, options)).text();
const post = (type, body) => text('/echo', { method: 'POST', headers: { 'content-type': type }, body });
const form = (fields) => post('application/x-www-form-urlencoded', String(new URLSearchParams(fields)));
const lines = require('node:readline').createInterface({ input: process.stdin, terminal: false });
const input = lines[Symbol.asyncIterator]();
const line = async (prompt) => (process.stdout.write(prompt), (await input.next()).value);
const onwards = {
  header: (value) => text('/', { headers: { 'x-note': value } }),
  query: (value) => text('/echo?note=' + encodeURIComponent(value)),
  path: (value) => text('/' + encodeURIComponent(value)),
  json: (value) => post('application/json', JSON.stringify({ note: value })),
  form: (value) => form({ note: value }),
  stdout: (value) => console.log(word, value),
  stderr: (value) => console.error(JSON.stringify({ value })),
  file: (value) => fs.appendFileSync('out/all', value + '\n'),
  fileName: (value) => fs.writeFileSync('out/' + encodeURIComponent(value), word),
};
(async () => {
  fs.mkdirSync('out');
  const all = { ...own, argument: process.argv[3], listed: process.env.LISTED, variable: process.env.GIVEN };
  all.piped = await line('Paste: ');
  all.typed = await line('Password: ');
  lines.close();
  process.stdin.destroy();
  for (const name of ['argument', 'variable', 'piped', 'header'])
    await text('/', { headers: { authorization: 'Bearer ' + all[name] } });
  await text('/', { headers: { cookie: 'a=b; sid=' + all.cookie, authorization: 'Basic ' + btoa('me:' + all.login) } });
  await text('/echo?api_key=' + encodeURIComponent(all.query));
  await form({ client_secret: all.form });
  await post('application/json', JSON.stringify({ user: { password: all.json } }));
  all.issuedJson = JSON.parse(await text('/json')).access_token;
  all.issuedXml = /<SessionToken>(.*?)</.exec(await text('/xml'))[1];
  all.issuedForm = new URLSearchParams(await text('/form')).get('refresh_token');
  all.issuedCookie = /=([^;]*)/.exec((await call('/cookie')).headers.get('set-cookie'))[1];
  all.issuedLink = decodeURIComponent((await call('/link')).headers.get('location').split('=')[1]);
  all.issuedChunks = JSON.parse(await text('/chunks')).id_token;
  const socket = new WebSocket(process.env.URL.replace('http', 'ws'));
  all.issuedFrame = JSON.parse(await new Promise((resolve) => socket.on('message', resolve))).sessionToken;
  await new Promise((resolve) => socket.on('close', resolve).close(1000));
  for (const [name, ways] of Object.entries(plan)) for (const way of ways) await onwards[way](all[name]);
})();
`;

/** Its middle is spelt the same in any escaping, and in a file's name apart from the case. */
function plant(round: number, source: string): string {
  const pick = (from: string, count: number, part: string) =>
    Array.from({ length: count }, (_, at) => from.charAt(roll(round, source, part, at) * from.length)).join(
      '',
    );
  return `${pick('ABCxyz', 1, 'a')}${pick('-_./+', 1, 'b')}${pick('bcdfghkmBCDFGHKM23456789', 12, 'c')}${pick('-_/+=', 1, 'd')}7`;
}

function upstreamOf(planted: Planted) {
  const { issuedChunks = '', issuedLink = '', issuedForm = '' } = planted;
  const server = serverOf(({ url = '' }, response, body) => {
    if (url === '/cookie') response.setHeader('set-cookie', `session=${planted.issuedCookie ?? ''}; Path=/`);
    if (url === '/link')
      response.writeHead(302, { location: `/done#access_token=${encodeURIComponent(issuedLink)}` });
    if (url === '/chunks') {
      response.write(`{"id_token":"${issuedChunks.slice(0, 7)}`, () =>
        response.end(`${issuedChunks.slice(7)}"}`),
      );
      return;
    }
    const answers: Planted = {
      '/json': JSON.stringify({ access_token: planted.issuedJson }).replaceAll('/', '\\/'),
      '/xml': `<Credentials><SessionToken>${planted.issuedXml ?? ''}</SessionToken></Credentials>`,
      '/form': new URLSearchParams({ scope: 'all', refresh_token: issuedForm }).toString(),
    };
    response.end(answers[url] ?? (url.startsWith('/echo') ? `${url} ${body.toString()}` : ''));
  });
  new WebSocketServer({ server }).on('connection', (socket) =>
    socket.send(JSON.stringify({ sessionToken: planted.issuedFrame })),
  );
  return server;
}

describe(`a planted secret (seed ${SEED})`, () => {
  for (const [round, mode] of [[], ['--terminal']].entries()) {
    it(`is in no file, name, report or export, and a replay is offline: ${mode[0] ?? 'on pipes'}`, async function () {
      needsProgram(this, 'python3', '--version');
      const planted: Planted = Object.fromEntries(SOURCES.map((source) => [source, plant(round, source)]));
      const plan = Object.fromEntries(
        SOURCES.map((source) => [
          source,
          ONWARDS.filter((way) => way === 'stdout' || roll(round, source, way) < 0.5),
        ]),
      );
      const own = Object.fromEntries(SOURCES.slice(5, 11).map((source) => [source, planted[source]]));
      const outside = TestProject.create();
      const say = (word: string) => outside.write({ 'own.json': JSON.stringify({ own, plan, word }) });
      const server = upstreamOf(planted);
      let connections = 0;
      await once(server.on('connection', () => connections++).listen(0, '127.0.0.1'), 'listening');
      const upstream = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
      const config = {
        env: { URL: '${peer.api.url}', OWN: outside.path('own.json') },
        secrets: ['LISTED'],
        peers: { api: { protocol: 'http', upstream } },
      };
      const project = TestProject.create({ 'retake.jsonc': JSON.stringify(config), 'cli.js': PROGRAM });
      const shown: Planted = {};
      const run = async (status: number, ...args: string[]) => {
        const call = await retake(project, args);
        assert.equal(call.status, status, `${args.join(' ')}\n${call.stdout}${call.stderr}`);
        shown[args.join(' ')] = call.stdout + call.stderr;
      };

      try {
        say('one');
        const options = [...mode, '--env', `GIVEN=${planted.variable ?? ''}`, '--output', 'out/**'];
        const command = ['node', 'cli.js', '--with', planted.argument ?? ''];
        const terminal = startOnTerminal(project, ['record', 'saved/', ...options, '--', ...command], {
          LISTED: planted.listed,
        });
        for (const [prompt, keys] of [
          ['Paste: ', planted.piped],
          ['Password: ', planted.typed],
          ['Replay it once', 'n'],
        ] as const) {
          await terminal.waitFor(prompt);
          terminal.type(`${keys ?? ''}\r`);
        }
        const recording = await terminal.done;
        assert.equal(recording.status, 0, recording.shown);
        // Until traffic shows a value to be a credential, the person sees it as the program prints it.
        assert.match(recording.shown, /Warning: taken for credentials/);
        shown.record = recording.shown.slice(recording.shown.indexOf('Warning: '));
        assert.ok(connections > 0);

        connections = 0;
        await run(0, 'run');
        say('two');
        await run(1, 'run', '--junit', 'report.xml');
        await run(0, 'bless', '--json');
        const fixture = `saved/${readdirSync(project.path('saved')).join()}`;
        for (const format of ['html', 'svg', 'cast', 'json', 'wire'])
          await run(0, 'export', fixture, '--format', format);
        assert.equal(connections, 0);
      } finally {
        server.close().closeAllConnections();
      }

      for (const name of readdirSync(project.root, { recursive: true, encoding: 'utf8' }))
        shown[name] = name + (statSync(project.path(name)).isFile() ? project.read(name) : '');
      const leaks = SOURCES.flatMap((source) => {
        const middle = planted[source]?.slice(2, -2).toLowerCase() ?? '';
        return Object.keys(shown).flatMap((where) =>
          shown[where]?.toLowerCase().includes(middle) ? `${source} in ${where}` : [],
        );
      });
      assert.deepEqual(leaks, []);
    });
  }
});
