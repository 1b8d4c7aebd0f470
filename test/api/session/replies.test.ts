import assert from 'node:assert/strict';
import { inspect } from 'node:util';
import { needsProgram } from '../../support/needs';
import { TestProject } from '../../support/project';
import { failureOf, launch, NEVER, replayAll, sh } from './support';

const CONFIG = JSON.stringify({
  peers: { api: { protocol: 'http', upstream: 'http://127.0.0.1:9' } },
  env: { API: '${peer.api.url}' },
  hosts: { 'ads.test': 'block' },
});
const ASK = sh('while read path; do curl -s "$API/$path"; done');
const ok = (text: string) => ({ status: 200, text });

describe("a session's replies", () => {
  let project: TestProject;
  beforeEach(function () {
    needsProgram(this, 'curl', '--version');
    project = TestProject.create({ 'retake.jsonc': CONFIG });
  });

  it('are held back and swapped, and the fixture replays without them', async () => {
    let release: (answer: ReturnType<typeof ok>) => void = () => undefined;
    const held = new Promise<ReturnType<typeof ok>>((resolve) => (release = resolve));
    await using session = await launch({ args: ASK, cwd: project.root, replies: { api: [held] } });
    await session.type('first\n');
    assert.equal((await session.waitForRequest()).path, '/first');
    assert.equal(session.stdout, '');
    assert.match(await failureOf(session.waitFor('one', { timeoutMs: 1 })), /"api" has not answered yet/);
    release(ok('one\n'));
    await session.waitFor('one');
    session.setReply('api', ({ path }) => ok(`at ${String(path)}\n`));
    await session.type('second\nthird\n');
    assert.equal((await session.waitForRequest(/third/)).path, '/third');
    assert.equal((await session.waitForRequest()).path, '/second');
    await session.closeStdin();
    await session.exit();
    assert.match(await failureOf(session.waitForRequest('first', NEVER)), /made 3 requests/);
    assert.equal(session.stdout, 'one\nat /second\nat /third\n');
    await session.save('a.session.json');
    assert.deepEqual(await replayAll(project), { 'a.session.json': 'passed' });
  });

  it('fail every call at once when one has run out', async () => {
    await using session = await launch({ args: ASK, cwd: project.root, replies: { api: [] } });
    await session.type('first\n');
    for (const call of [
      () => session.waitFor('x', NEVER),
      () => session.exit(),
      () => session.save('a.json'),
    ])
      assert.match(await failureOf(call()), /ran out.*\/first/s);
  });

  it('fail the close if no other call has told of it', async () => {
    let asked: () => void = () => undefined;
    const wasAsked = new Promise<void>((resolve) => (asked = resolve));
    const api = () => {
      asked();
      throw new Error('no such thing');
    };
    const session = await launch({ args: sh('curl -s "$API"'), cwd: project.root, replies: { api } });
    await wasAsked;
    assert.match(await failureOf(session.close()), /threw: no such thing/);
    await session.close();
  });

  it('fail the close if one throws after the program has exited', async () => {
    let reject: (error: Error) => void = () => undefined;
    const late = new Promise<never>((_, fail) => (reject = fail));
    await using session = await launch({
      args: sh('curl -s "$API"'),
      cwd: project.root,
      replies: { api: [late] },
    });
    await session.waitForRequest();
    await session.signal('SIGTERM');
    await session.exit();
    reject(new Error('wrong request'));
    await late.catch(() => undefined);
    assert.match(await failureOf(session.close()), /threw: wrong request/);
  });

  it('keep what they threw as the cause, unless it holds a secret', async () => {
    const key = 'Jd82hsKq91mzPw73nXc0Lb45';
    for (const expected of ['plain', key]) {
      const api = [() => Promise.reject(Object.assign(new Error('they differ'), { expected }))];
      await using session = await launch({
        args: sh('curl -s "$API"'),
        cwd: project.root,
        env: { API_KEY: key },
        replies: { api },
      });
      const printed = inspect(await session.exit().catch((error: unknown) => error));
      assert.match(printed, /threw: they differ/);
      assert.equal(printed.includes(expected), expected !== key);
    }
  });

  it('come with a log of the calls through the proxy', async () => {
    await using session = await launch({
      args: sh('curl -s http://ads.test/a; curl -s https://shop.test/b'),
      cwd: project.root,
      proxy: true,
      replies: { 'https://shop.test': [ok('goods')] },
    });
    await session.exit();
    assert.match(session.stdout, /goods$/);
    assert.deepEqual(
      session.proxiedCalls.map(({ host, outcome }) => `${host} ${outcome}`),
      ['ads.test blocked', 'shop.test scripted'],
    );
  });
});
