import assert from 'node:assert/strict';
import { TestProject } from '../../support/project';
import { failureOf, launch, NEVER, replayAll, sh } from './support';

/** It asks for application cursor keys only after a moment, and rewrites one row in place. */
const KEYS = String.raw`
const { stdin, stdout } = process;
const show = (text) => stdout.write('\x1b[2;6H\x1b[K' + text);
stdout.write('\x1b]0;Title\x07\x1b[?1h\x1b[31mKeys\x1b[0m\nLast:');
stdin.setRawMode(true).on('data', (key) => (key[0] === 3 ? process.exit() : show(JSON.stringify(String(key)))));
stdout.on('resize', () => show(stdout.columns + 'x' + stdout.rows));
process.on('SIGUSR2', () => show('signalled'));
`;

describe('a session on a terminal', () => {
  it('takes keys, a size and a signal, and replays', async () => {
    const project = TestProject.create({ 'keys.cjs': KEYS });
    await using session = await launch({
      args: ['node', 'keys.cjs'],
      cwd: project.root,
      terminal: { cols: 40, rows: 5 },
    });
    await session.waitForScreen('Last:');
    assert.equal(await new Promise((resolve) => session.onOsc(resolve)), '0;Title');
    await session.press('ArrowDown');
    await session.waitForScreen(String.raw`Last:"\u001bOB"`);
    await session.write('\x1b[99~');
    await session.waitForScreen('[99~');
    await session.resize({ cols: 50, rows: 6 });
    await session.waitFor('50x6');
    assert.equal(session.screen(), 'Keys\nLast:50x6');
    assert.match(session.screenshot(), /width="482".*fill="#\w+"><tspan x="0">Keys/s);
    const message = await failureOf(session.waitFor('Last:50x6', { timeoutMs: 1 }));
    assert.match(message, /use waitForScreen\(\)\. The screen:\n {2}Keys\n {2}Last:50x6$/);
    await session.signal('SIGUSR2');
    await session.waitForScreen('signalled');
    await session.press('Ctrl+C');
    assert.equal((await session.exit()).code, 0);
    await session.save('.');
    assert.deepEqual(await replayAll(project), { 'node-keys.session.json': 'passed' });
    project.replace('keys.cjs', 'signalled', 'other');
    assert.deepEqual(await replayAll(project), { 'node-keys.session.json': 'changed' });
  });

  it('leaves a pause after Escape, so that the next key is a key of its own', async () => {
    const script = `
      require('readline').emitKeypressEvents(process.stdin.setRawMode(true));
      process.stdin.on('keypress', (_, { name }) => console.log('<' + name + '>'));
      console.log('ready');`;
    await using session = await launch({
      args: ['node', '-e', script],
      cwd: TestProject.create().root,
      terminal: true,
    });
    await session.waitFor('ready');
    await session.press('Escape', 'a');
    await session.waitFor('<a>');
    assert.equal(session.screen(), 'ready\n<escape>\n<a>');
  });

  it('shows only what is in sight, waits for each prompt in turn, and ends the input', async () => {
    await using session = await launch({
      args: sh('seq 9; while printf "> "; read line; do echo "got $line"; done'),
      cwd: TestProject.create().root,
      terminal: { rows: 3 },
    });
    await session.waitForScreen('> ');
    assert.equal(session.screen(), '8\n9\n>');
    await session.waitFor('> ');
    await session.type('a\n');
    await session.waitFor('> ');
    assert.equal(session.screen(), '> a\ngot a\n>');
    assert.match(session.stdout, /^1\n2\n/);
    await session.closeStdin();
    assert.match(await failureOf(session.waitForScreen('absent', NEVER)), /exited with code 0.*got a/s);
  });
});
