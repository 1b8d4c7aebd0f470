import assert from 'node:assert/strict';
import { answer, assertAllPass, get, http, post, storedTraffic, ws } from '../peers/support';
import { CLIENT } from '../peers/ws-client';
import { resultFor, retake, retakeJson, type Call } from '../support/cli';
import {
  cramFile,
  event,
  exit,
  fixtureText,
  run,
  shell,
  shellWith,
  stdout,
  story,
} from '../support/fixtures';
import { needsProgram } from '../support/needs';
import { TestProject } from '../support/project';
import { startOnTerminal } from '../support/terminal';

const CONFIG = {
  fixtures: ['*.session.json', '*.t'],
  env: { URL: '${peer.api.url}' },
  secrets: ['ADMIN_KEY'],
  peers: { api: { protocol: 'http' } },
};
const ADD = ['amend', '--add-calls', '--yes'];
const ME = [get('/me'), answer('ada')];
const NOTES = [get('/notes'), answer('milk')];

/** Gets each path, prints nothing, and stops at the first error. */
const gets = (...paths: string[]) => paths.map((path) => `curl -sf -o /dev/null "$URL${path}"`).join(' && ');
const bearer = (name: string, path: string) =>
  get(path, { headers: { authorization: `Bearer \${secret.${name}}` }, checked: ['authorization'] });
const issuing = (name: string) =>
  http('response', { status: 200, json: { access_token: `\${secret.${name}}` } });
const token = (path: string) => `$(curl -sf $URL${path} | cut -d'"' -f4)`;
const signed = (value: string, path: string) => `curl -sf -H "authorization: Bearer ${value}" $URL${path}`;

function projectOf(fixtures: Record<string, string>, config: object = {}): TestProject {
  const files = Object.entries(fixtures).map(([name, text]) => [`${name}.session.json`, text] as const);
  return TestProject.create({
    'retake.jsonc': JSON.stringify({ ...CONFIG, ...config }),
    ...Object.fromEntries(files),
  });
}

function lineOf(text: string, part: string): number {
  const event = text.lastIndexOf('"kind"', text.indexOf(part));
  return text.slice(0, event).split('\n').length;
}

describe('retake amend --add-calls', () => {
  const DONOR = story(
    'not run',
    ...[get('/me', { id: 7, checked: [] }), answer('ada', { id: 7 })],
    ...[get('/notes?page=0'), answer('first'), post({ json: { q: 1 } }), answer('one')],
    ...[post({ json: { q: 2 } }), answer('two'), get('/refresh'), issuing('ACCESS_TOKEN')],
    ...[bearer('SESSION', '/mine'), answer(''), bearer('ADMIN_KEY', '/all'), answer('')],
    ...[get('/events', { checked: true }), http('response', { status: 200, sse: [{ data: { n: 1 } }] })],
    ...[get('/temp'), answer('${retake.tmp}'), get('/poll'), answer('wait')],
  );
  const ME_2 = [get('/me', { checked: [] }), answer('ada')];
  const LOGIN = [get('/login'), issuing('ACCESS_TOKEN')];
  const posts = (json: string) => `curl -sf -o /dev/null -d '${json}' $URL/a`;
  const stream = `curl -sN $URL/feed | { read line; ${gets('/me')}; cat; }`;
  const FEED = [get('/feed'), answer('a\n', { open: true }), http('chunk', { text: '' })];

  /** Each is a script, the fixture's events, and what they are to become. */
  const CASES: Record<string, [before: string, after: string]> = Object.fromEntries(
    Object.entries<[string, Parameters<typeof story>[1][], Parameters<typeof story>[1][]]>({
      'before-another-route': [gets('/me', '/notes'), NOTES, [...ME_2, ...NOTES]],
      'in-no-traffic': [gets('/me'), [], ME_2],
      'or-several': [
        `${gets('/me', '/notes')} && ${posts('{"q":2}')} && ${gets('/me')}`,
        NOTES,
        [...ME_2, ...NOTES, post({ json: { q: 2 } }), answer('two'), ...ME_2],
      ],
      'before-its-namesake': [
        gets('/notes?page=0', '/notes'),
        NOTES,
        [get('/notes?page=0'), answer('first'), ...NOTES],
      ],
      'beside-a-changed-field': [
        gets('/notes?all=1', '/me'),
        NOTES,
        [get('/notes?all=1'), answer('milk'), ...ME_2],
      ],
      'beside-a-changed-field-that-has-a-donor': [
        gets('/notes?page=0', '/me'),
        NOTES,
        [get('/notes?page=0'), answer('milk'), ...ME_2],
      ],
      'in-a-later-step': [
        gets('/notes'),
        [...NOTES, exit({ code: 0 }), run(gets('/me')), exit({ code: 0 })],
        [...NOTES, exit({ code: 0 }), run(gets('/me')), ...ME_2, exit({ code: 0 })],
      ],
      'during-a-stream': [stream, FEED, [...FEED, ...ME_2]],
      'with-its-own-login': [
        signed(token('/login'), '/mine'),
        LOGIN,
        [...LOGIN, bearer('ACCESS_TOKEN', '/mine'), answer('')],
      ],
      'that-issues-another-secret': [
        `test "${token('/login')}" != "${token('/refresh')}"`,
        LOGIN,
        [...LOGIN, get('/refresh'), issuing('ACCESS_TOKEN_2')],
      ],
    }).map(([name, [script, before, after]]) => [name, [story(script, ...before), story(script, ...after)]]),
  );
  const commented = (text: string) =>
    `\ufeff${text.replace('"events": [', '"events": [ // kept').replaceAll('\n', '\r\n')}`;
  const older = gets('/notes', '/me', '/events');
  const events = http('response', { status: 200, lines: ['data: {"n":1}\n', '\n'] });
  CASES['in-format-1'] = [
    commented(shell(older, ...NOTES)),
    commented(shell(older, ...NOTES, ...ME, get('/events'), events)),
  ];

  const REFUSED: Record<string, [fixture: string, why: RegExp]> = {
    locked: [shellWith({ locked: true }, gets('/me')), /it is locked/],
    fails: [story(`${gets('/me')}; exit 3`), /with GET \/me added, .*now exits 3/],
    prints: [story('curl -s $URL/me'), /it is changed.*--add-calls --allow-changed/],
    replaced: [story(gets('/me'), ...NOTES), /GET \/notes was never made/],
    body: [story(posts('{"q":3}')), /no fixture of the project has a response to this POST \/a/],
    admin: [story(signed(token('/login'), '/all'), ...LOGIN), /no fixture .* GET \/all/],
    placeholder: [shell(gets('/temp')), /no fixture .* GET \/temp/],
    polls: [story(`while ${gets('/poll')}; do :; done`), /still calls GET \/poll, after 30 new calls/],
  };

  const firstOf = (cases: Record<string, readonly [string, unknown]>) =>
    Object.fromEntries(Object.entries(cases).map(([name, [text]]) => [name, text]));
  const project = projectOf({ donor: DONOR, ...firstOf(CASES), ...firstOf(REFUSED) });
  let call: Call;
  before(async function () {
    this.timeout(120_000);
    const names = Object.keys({ ...CASES, ...REFUSED }).map((name) => `${name}.session.json`);
    call = await retake(project, [...ADD, ...names]);
  });

  for (const [name, [, after]] of Object.entries(CASES))
    it(`adds a call ${name.replaceAll('-', ' ')}`, () =>
      assert.equal(
        project.read(`${name}.session.json`).replaceAll('"time_ms": 0', '"time_ms": 1'),
        after,
        call.stderr,
      ));

  it('shows where each call came from, and that no server answered it', () => {
    assert.match(call.stdout, /^GET \/me: a new call \(\d+ fixtures\)\n/);
    assert.ok(
      call.stdout.includes(
        `or-several.session.json: answered as in donor.session.json:${lineOf(DONOR, '"q": 2')}\n`,
      ),
      call.stdout,
    );
    assert.match(call.stdout, /GET \/notes: query\.all \(1 fixture\)/);
    assert.match(call.stderr, /No server gave these responses/);
  });

  for (const [name, [text, why]] of Object.entries(REFUSED)) {
    it(`leaves a fixture as it is: ${name}`, () => {
      const line = call.stderr.split('\n').find((each) => each.startsWith(`Not amended: ${name}.`));
      assert.match(line ?? call.stderr, why);
      assert.deepEqual([call.status, project.read(`${name}.session.json`)], [1, text]);
    });
  }
});

describe('a new call', () => {
  const lacking = story(gets('/me'));
  const answering = (text: string, more?: object) => story(gets('/me'), get('/me'), answer(text, more));
  const answerIn = (project: TestProject, name: string) => storedTraffic(project, name)[1];

  it('has --add-calls in its advice, and is not added without it', async () => {
    const project = projectOf({ a: lacking, donor: answering('ada'), exits: story('exit 1') });
    const { stdout: report } = await retake(project, ['run']);
    assert.deepEqual(report.match(/retake amend.*/g), ['retake amend --add-calls a.session.json']);
    const { status, stderr } = await retake(project, ['amend', '--yes', 'a.session.json']);
    assert.match(stderr, /now calls GET \/me.*"retake amend --add-calls"/);
    assert.deepEqual([status, project.read('a.session.json')], [1, lacking]);
  });

  it('is refused where donors disagree, with how to choose', async () => {
    const project = projectOf({
      ...{ a: lacking, b: lacking, grace: answering('grace') },
      ...{
        ada: answering('ada'),
        ada2: answering('ada', { headers: { Date: 'Fri, 02 Jan 2026 03:04:05 GMT' } }),
      },
    });
    const { status, stderr } = await retake(project, ADD);
    assert.deepEqual([status, project.read('a.session.json')], [1, lacking]);
    assert.match(
      stderr,
      /^New call in 2 fixtures: GET \/me\n.* in 2 ways\.\n.*ada\.session\.json:\d+ and 1 more\n +text: "ada"\n[^]*--use/,
    );
    const [, id = ''] = /(\w+) +grace\.session/.exec(stderr) ?? [];
    const chosen = await retake(project, [...ADD, '--use', id, '--use', 'mistyped']);
    assert.match(chosen.stderr, /No new call needed "mistyped"/);
    assert.deepEqual(
      [chosen.status, answerIn(project, 'a')?.text, answerIn(project, 'b')?.text],
      [0, 'grace', 'grace'],
    );
  });

  it('takes a response from a flag where there is no donor, and stores no credential', async () => {
    const script = 'curl -sf -o /dev/null -H "authorization: Bearer $(echo own-key)-0123456789" $URL/me';
    const project = projectOf({ a: story(script) }).write({ 'me.json': '{"status": 204}\n' });
    assert.match(
      (await retake(project, ADD)).stderr,
      /--response 'GET \/me=\{"event": "response", "status": 200/,
    );
    const bad = await retake(project, [...ADD, '--response', 'GET /me={"status": 7}']);
    assert.match(bad.stderr, /Not amended: .*cannot be used: .*from 200 to 999/);
    const { status, stderr } = await retake(project, [...ADD, '--response', 'GET /me=@me.json']);
    assert.equal(status, 0, stderr);
    assert.deepEqual(answerIn(project, 'a'), { event: 'response', status: 204 });
    assert.match(project.read('a.session.json'), /Bearer \$\{secret\./);
    assert.doesNotMatch(project.read('a.session.json'), /own-key-0123456789|curl\//);
  });

  it('asks a person once for all fixtures', async function () {
    needsProgram(this, 'python3', '--version');
    const both = story(gets('/me', '/plan'));
    const project = projectOf({ a: both, b: both, ada: answering('ada'), grace: answering('grace') });
    const terminal = startOnTerminal(project, ['amend', '--add-calls']);
    for (const [prompt, keys] of [
      ['Which one?', '2\r'],
      ['"json": {}}', '\x15{oops\r'],
      [/cannot be used[^]*\{oops/, '\x15{"text": "free"}\r'],
      ['Amend 2 fixtures?', 'y\r'],
    ] as const) {
      await terminal.waitFor(prompt);
      terminal.type(keys);
    }
    const { status, shown } = await terminal.done;
    assert.equal(status, 0, shown);
    for (const name of ['a', 'b'])
      assert.deepEqual(
        storedTraffic(project, name).flatMap(({ text }) => text ?? []),
        ['grace', 'free'],
      );
  });

  it('is taken from the WebSocket donor whose frames match', async () => {
    const dialogue = (sent: string) => [
      ws('open'),
      ws('send', { text: sent }),
      ws('recv', { text: `to ${sent}` }),
    ];
    const args = ['node', '-e', CLIENT, 'client', '>b', '<'];
    const project = projectOf({
      a: fixtureText({ format: 2, args }, stdout('to b\n')),
      donor: story('not run', ...dialogue('a'), ws('close', { by: 'server' }), ...dialogue('b')),
    });
    const { status, stderr } = await retake(project, [...ADD, 'a.session.json']);
    assert.equal(status, 0, stderr);
    assert.deepEqual(
      storedTraffic(project, 'a'),
      dialogue('b').map(({ data }) => data),
    );
  });

  it('goes through the proxy, and is taken only from a call to the same host', async () => {
    const at = (origin: string) => [get('/me', { origin }), answer(origin)];
    const script = 'curl -s https://api.test/me; curl -sf https://new.test/plan';
    const project = projectOf(
      {
        a: shellWith({ format: 2, proxy: true }, script, stdout('https://api.test')),
        donor: story('not run', ...ME, ...at('https://staging.test'), ...at('https://api.test')),
      },
      { env: {}, peers: { api: { protocol: 'http' } } },
    );
    const flag = ['--response', 'GET https://new.test/plan={"status": 204}'];
    const { status, stderr } = await retake(project, [...ADD, ...flag, 'a.session.json']);
    assert.equal(status, 0, stderr);
    assert.deepEqual(
      storedTraffic(project, 'a').map(({ origin, peer, status }) => [origin ?? status, peer]),
      ['https://api.test', 200, 'https://new.test', 204].map((each) => [each, undefined]),
    );
  });

  it('of a child program is taken from the call with its arguments and stdin, or as given', async () => {
    const exec = (step: string, data: object = {}) => event('exec', { event: step, ...data });
    const ran = (args: string[], text: string, more: object = {}) => [
      exec('call', { peer: 'tool', args, ...more }),
      exec('stdout', { text }),
      exec('exit'),
    ];
    const script =
      'tool get new; tool get b; echo y | tool copy; echo rest | { tool peek; cat; }; tool get a';
    const fixture = story(script, ...ran(['get', 'a'], 'A'), stdout('NBYPrest\nA'));
    const donor = story(
      'not run',
      ...[...ran(['get', 'c'], 'C'), ...ran(['get', 'b'], 'B'), ...ran(['peek'], 'P', { open: true })],
      ...[...ran(['copy'], 'X', { text: 'x\n' }), ...ran(['copy'], 'Y', { text: 'y\n' })],
    );
    const old = shell('tool get b');
    const project = projectOf({ a: fixture, old, donor }, { env: {}, peers: { tool: { protocol: 'exec' } } });
    const response = 'tool get=[{"event": "stdout", "text": "N"}, {"event": "exit"}]';
    const { stderr } = await retake(project, [
      ...ADD,
      '--response',
      response,
      'a.session.json',
      'old.session.json',
    ]);
    assert.match(stderr, /Not amended: old\.session\.json: .*format 1[^]*\nAmended a\.session\.json/);
    assert.doesNotMatch(project.read('a.session.json'), /"[CX]"/);
  });

  it('goes into the traffic file of a transcript, which keeps its own bytes', async () => {
    const twice = `$ test -e seen && ${gets('/me')}; touch seen`;
    const files = {
      'first.t': cramFile(`$ ${gets('/me')}`, `$ ${gets('/me', '/me')}`),
      'more.t': cramFile(twice, `$ ${gets('/notes', '/me')}`, twice),
    };
    const traffic = `// kept\n${fixtureText({ format: 2, args: [gets('/notes', '/me')] }, ...NOTES)}`;
    const project = projectOf({ donor: story(gets('/me'), ...ME) }).write({
      ...files,
      'more.t.traffic.json': traffic,
    });
    const { status, stderr } = await retake(project, ADD);
    assert.equal(status, 0, stderr);
    await assertAllPass(project, 3);
    assert.deepEqual(
      Object.keys(files).map((name) => project.read(name)),
      Object.values(files),
    );
    assert.ok(project.read('more.t.traffic.json').startsWith(traffic.replace(/\s*\]\s*\}\s*$/, '')));
  });

  it('is seen by a peer under a command harness, which gives the verdict', async () => {
    const project = projectOf(
      { a: story(gets('/notes', '/me'), ...NOTES), donor: answering('ada') },
      { harness: { command: ['sh', 'harness.sh', '${retake.fixture}'] } },
    ).write({
      'harness.sh': `grep -q '"path": "/me"' "$1" || exit 1
        node -e 'const [, file] = process.argv, all = JSON.parse(fs.readFileSync(file));
          all.events = all.events.filter(({ kind }) => kind !== "stdout"); fs.writeFileSync(file, JSON.stringify(all))' "$1"`,
    });
    const result = resultFor(await retakeJson(project, ['run']), 'a.session.json');
    assert.deepEqual([result.verdict, 'lacksCall' in result], ['diverged', true]);
    const { status, stderr } = await retake(project, ADD);
    assert.equal(status, 0, stderr);
    assert.equal(project.read('a.session.json'), story(gets('/notes', '/me'), ...NOTES, ...ME));
  });
});
