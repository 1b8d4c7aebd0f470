import assert from 'node:assert/strict';
import { existsSync } from 'node:fs';
import { TestProject } from '../../support/project';
import { failureOf, launch, NEVER, replayAll, sh } from './support';

const GREET = `#!/bin/sh
printf 'Name? '; read name; echo "Hello, $name" | tee greeting.txt
cat "$HOME/motto" data/a; echo "$MOOD" >&2
trap 'echo hung up' HUP; echo ready; read line; cat; printf end; exit 3
`;

describe('a session on pipes', () => {
  it('is driven, saved and replayed, and the fixture notices a change', async () => {
    const project = TestProject.create({ greet: GREET, 'retake.jsonc': '{}', 'data/a': 'from a\n' });
    await using session = await launch({
      args: ['./greet'],
      cwd: project.root,
      env: { MOOD: 'calm' },
      files: { '.home/motto': 'onward\n', data: { from: 'data' } },
      outputs: ['*.txt'],
    });
    await session.waitFor('Name? ');
    void session.type('Ada');
    await session.press('Enter');
    assert.deepEqual(await session.waitFor(/Hello, (\w+)\n/g), ['Hello, Ada\n', 'Ada']);
    const lines: string[] = [];
    session.onLine((line) => lines.push(line));
    await session.waitFor('calm');
    await session.waitFor((text) => text.endsWith('ready\n'));
    assert.match(await failureOf(session.save('a.session.json')), /still running.*await exit\(\) first/);
    await session.write(Buffer.from('skipped\nrest\n'));
    await session.closeStdin();
    assert.deepEqual(await session.exit(), { code: 3, files: { 'greeting.txt': 'Hello, Ada\n' } });
    assert.deepEqual(lines, ['Name? Hello, Ada', 'onward', 'from a', 'ready', 'rest', 'end']);
    assert.equal(session.stderr, 'calm\n');
    assert.match(session.screenshot(), /^<svg .*onward/s);

    assert.match(await failureOf(session.type('x')), /^type: it is too late, since .* exited with code 3/);
    assert.match(await failureOf(session.waitFor('Hello', NEVER)), /exited with code 3.*before the end of/);
    assert.equal(await session.save('a.session.json'), project.path('a.session.json'));
    const saved = project.read('a.session.json');
    assert.match(await failureOf(session.save('a.session.json')), /exists already/);
    assert.match(await failureOf(session.save('a.t')), /cannot be a transcript/);
    assert.match(await failureOf(session.save(TestProject.create().root)), /would not replay outside/);
    assert.equal(project.read('a.session.json'), saved);
    assert.deepEqual(await replayAll(project), { 'a.session.json': 'passed' });
    project.replace('greet', 'Hello', 'Hi');
    assert.deepEqual(await replayAll(project), { 'a.session.json': 'changed' });
    assert.match(await session.save('new/'), /\/new\/[^/]+\.session\.json$/);
  });

  it('replays each input, and the end of the input, only after the output that came before it', async () => {
    const project = TestProject.create({
      'later.cjs': `
        process.stdin.on('data', (data) => setTimeout(() => console.log(Math.random(), 'got', String(data)), 50));
        process.stdin.on('end', () => process.exit());
        console.log('ready');`,
    });
    const masks = [{ pattern: '^\\S+(?= got)' }];
    await using session = await launch({ args: ['node', 'later.cjs'], cwd: project.root, masks });
    await session.waitFor('ready');
    for (const letter of 'ab') {
      await session.type(letter);
      await session.waitFor(`got ${letter}`);
    }
    await session.closeStdin();
    await session.exit();
    await session.save('a.session.json');
    project.write({ 'unpaced.session.json': project.read('a.session.json') });
    project.replace('unpaced.session.json', '"paced": true', '"paced": false');
    assert.deepEqual(await replayAll(project), {
      'a.session.json': 'passed',
      'unpaced.session.json': 'changed',
    });
  });

  it('explains a failed wait and each misuse, and goes on working', async () => {
    await using session = await launch({
      args: sh('echo Continue?; exec cat'),
      cwd: TestProject.create().root,
    });
    await session.waitFor('?');
    let message = '';
    for (let tries = 0; tries < 500 && !message.includes('"cat" is'); tries++)
      message = await failureOf(session.waitFor('Done', { timeoutMs: 50 }));
    assert.match(message, /^waitFor: while waiting for "Done", timed out after 50 ms\. "cat" is /);
    assert.match(message, /Its last output:\n {2}Continue\?$/);
    const misuses: [Promise<unknown>, RegExp][] = [
      [session.press('Entr'), /"Entr" is not a key.*"enter"/],
      [session.press('Ctrl+C'), /needs a terminal.*SIGINT/],
      [session.resize({ cols: 9, rows: 9 }), /on pipes has no size/],
      [session.signal('SIGNOPE'), /is not a signal/],
      [session.waitFor(''), /not empty/],
      [session.waitFor(() => Promise.resolve(false)), /returned a promise/],
      [session.waitFor('x', { timeout: 1 } as never), /Did you mean "timeoutMs"/],
    ];
    await Promise.all(misuses.map(([call, says]) => assert.rejects(call, says)));
    assert.throws(() => session.setReply('nobody', []), /no such peer/);
    await session.signal('SIGTERM');
    assert.deepEqual(await session.exit(), { signal: 'SIGTERM', files: {} });
  });

  it('refuses a launch that cannot work', async () => {
    const cwd = TestProject.create().root;
    const broken = (config: string) => TestProject.create({ 'retake.jsonc': config }).root;
    const cases: [object | undefined, RegExp][] = [
      [undefined, /give it an object/],
      [{ args: 'ls -l' }, /"args" must be an array/],
      [{ args: ['ls'], termnal: {} }, /Did you mean "terminal"/],
      [{ args: ['ls'], terminal: { cols: 0 } }, /"terminal.cols" must be at least 2/],
      [{ args: ['ls'], files: { '../a': '' } }, /leaves the scratch folder/],
      [{ args: ['ls'], cwd: `${cwd}/none` }, /is not a folder/],
      [{ args: ['ls'], cwd, replies: { nobody: [] } }, /^launch: .*no such peer/],
      [{ args: ['no-such-program'], cwd }, /^launch: .*no-such-program/],
      [{ args: ['ls'], cwd: broken('{"bild": 1}') }, /retake.jsonc:1: .*"build"/],
      [{ args: ['ls'], cwd: broken('{"build": ["false"]}') }, /^launch: .*exited 1/],
    ];
    for (const [options, says] of cases) assert.match(await failureOf(launch(options as never)), says);
  });

  it('builds once for sessions that overlap, and again for a later one', async () => {
    const config = JSON.stringify({ build: sh('echo built >> builds') });
    const project = TestProject.create({ 'retake.jsonc': config });
    const start = (build?: boolean) => launch({ args: ['cat'], cwd: project.root, build });
    const sessions = await Promise.all([start(), start()]);
    await Promise.all(sessions.map((session, index) => session.type(`to ${index}\n`)));
    await Promise.all(sessions.map((session) => session.waitFor('\n')));
    await Promise.all(sessions.map((session) => session.close()));
    assert.deepEqual(
      sessions.map(({ stdout }) => stdout),
      ['to 0\n', 'to 1\n'],
    );
    await (await start(false)).close();
    assert.equal(project.read('builds'), 'built\n');
    await (await start()).close();
    assert.equal(project.read('builds'), 'built\nbuilt\n');
  });

  for (const terminal of [false, true]) {
    it(`sees a prompt that ends as a secret starts, and shows no secret${terminal ? ', on a terminal too' : ''}`, async () => {
      const project = TestProject.create();
      await using session = await launch({
        args: sh('printf "Pick items"; read a; echo "$API_TOKEN"; printf "npm_x"; read a'),
        env: { API_TOKEN: 's3cr3t-made-up-0123456789' },
        cwd: project.root,
        terminal: terminal && { cols: 14 },
      });
      await session.waitFor('Pick items');
      await session.waitForScreen('Pick items');
      await session.press('Enter');
      await session.waitFor('npm_x');
      const shown = await failureOf(session.waitFor('s3cr3t-made-up-0123456789', { timeoutMs: 1 }));
      assert.match(shown, /:\n.*(?:\$\{secret\.API_TOKEN\}|‹secret›)/s);
      await session.press('Enter');
      await session.exit();
      await session.save('a.session.json');
      for (const text of [shown, session.stdout, session.screenshot(), project.read('a.session.json')])
        assert.doesNotMatch(text, /s3cr3t|0123456789/);
    });
  }

  it('does not save a credential', async () => {
    const project = TestProject.create();
    await using session = await launch({ args: sh('printf "ghp_%036d\\n" 7'), cwd: project.root });
    await session.exit();
    assert.match(await failureOf(session.save('a.session.json')), /holds a credential \(GitHub token\)/);
    assert.doesNotMatch(await failureOf(session.waitFor('absent')), /ghp_/);
    assert.equal(existsSync(project.path('a.session.json')), false);
  });
});
