import assert from 'node:assert/strict';
import type { Pi } from '../../src/pi/index';
import { failureOf } from '../api/session/support';
import { resultFor, retakeJson } from '../support/cli';
import type { TestProject } from '../support/project';
import {
  EXTENSIONS,
  fault,
  hold,
  needsPi,
  probeProject,
  startPi,
  text,
  timeoutMs,
  toolCall,
} from './support';

const API_TOKEN = 's3cr3t made up 0123456789';

// The cases of a mode share one Pi, and the last saves all that they did and replays it.
for (const terminal of [false, true]) {
  describe(`Pi ${terminal ? 'on a terminal' : 'in RPC mode'}`, () => {
    let project: TestProject;
    let pi: Pi;
    before(async function () {
      needsPi(this);
      project = probeProject();
      pi = await startPi({
        cwd: project.root,
        extensions: EXTENSIONS,
        terminal,
        timeoutMs,
        env: { API_TOKEN },
      });
    });
    after(() => (pi as Pi | undefined)?.close());

    it('has what extensions did as it started', async () => {
      assert.deepEqual(await pi.waitForStatus('probe'), { key: 'probe', text: 'started' });
      assert.deepEqual(pi.commands.toSorted(), ['ask', 'boom', 'delegate', 'fail-in', 'todo']);
    });

    it('runs a prompt through a retry and a tool, and gives the events in order', async () => {
      pi.setReply('model', [fault(529), toolCall('bash', { command: 'echo a; echo b' }), text('Two lines.')]);
      const { events, requests } = await pi.run('Count\u2028them\nall');
      assert.deepEqual(
        events
          .map(({ type }) => type)
          .filter((type) => /^(agent|auto_retry)_|execution_(start|end)/.test(type)),
        [
          ...['agent_start', 'agent_end', 'auto_retry_start', 'agent_start', 'auto_retry_end'],
          ...['tool_execution_start', 'tool_execution_end', 'agent_end'],
        ],
      );
      assert.ok(JSON.stringify(requests[0]?.json).includes('"Count\u2028them\\nall"'));
      assert.match(JSON.stringify(requests[2]?.json), /"a\\nb\\n"/);
      assert.equal((await pi.waitForEvent('tool_execution_update')).toolName, 'bash');
      await pi.waitForEvent(/^Two lines/);
      if (terminal) await pi.session.waitForScreen('Two lines.');
    });

    it('steers and follows up', async () => {
      const first = hold(toolCall('add_todo', { item: 'tea' }));
      pi.setReply('model', [first, text('Steered.'), text('Followed.')]);
      await pi.prompt('Start');
      await pi.waitForRequest('Start');
      await pi.waitForEvent('agent_start');
      assert.match(await failureOf(pi.run('Again')), /^run: Pi is still working/);
      await pi.followUp('Afterwards');
      await pi.steer('Turn left');
      first.release();
      await pi.idle();
      assert.doesNotMatch(JSON.stringify(await pi.waitForRequest('Turn left')), /Afterwards/);
      await pi.waitForRequest('Afterwards');
      assert.deepEqual(await pi.waitForWidget(), {
        key: 'todo',
        lines: ['[ ] tea'],
        placement: 'aboveEditor',
      });
      assert.match(await failureOf(pi.steer('Too late')), /^steer: Pi is idle/);
    });

    it('aborts', async () => {
      pi.setReply('model', [hold(text('Never.'))]);
      await pi.prompt('Wait');
      await pi.waitForRequest();
      await pi.abort();
      assert.match(JSON.stringify(await pi.waitForEvent('agent_end')), /"stopReason":"aborted"/);
    });

    it('calls a tool with no reply used, and waits for a run that a command starts', async () => {
      pi.setReply('model', [(_request, index) => text(`Reply ${index}.`)]);
      const result = await pi.tool('add_todo', { item: 'jam' });
      assert.deepEqual(
        [result.text, result.details, result.isError],
        ['The list has 2', { items: ['tea', 'jam'] }, false],
      );
      assert.deepEqual(result.statuses, [{ key: 'todo', text: '2 to do' }]);
      assert.match(
        JSON.stringify((await pi.command('/delegate this')).events.at(-1)),
        /agent_end.*Reply 0\./,
      );
    });

    it('answers each kind of dialog', async () => {
      const asking = pi.command('ask');
      const first = await pi.waitForDialog();
      assert.match(await failureOf(first.answer(true)), /"Name\?" takes a string/);
      assert.match(await failureOf(pi.idle({ timeoutMs: 1 })), /input dialog "Name\?" is open/);
      await first.answer('Ada');
      assert.match(await failureOf(first.cancel()), /too late/);
      for (const value of ['Hi\nthere', false, 'b']) await (await pi.waitForDialog()).answer(value);
      await (await pi.waitForDialog('And?')).cancel();
      assert.deepEqual((await asking).notifications, [
        { message: '["Ada","Hi\\nthere",false,"b",null]', level: 'info' },
      ]);
    });

    it('completes, emits on the bus, and gives each notification to one wait', async () => {
      assert.deepEqual(await pi.completions('todo', 'c'), [{ value: 'clear', label: 'clear' }]);
      await pi.emit('ping', { n: 1 });
      assert.deepEqual(await pi.waitForNotification(/pong/), { message: 'pong 1', level: 'warning' });
      assert.match(
        await failureOf(pi.waitForNotification('pong', { timeoutMs: 1 })),
        /^waitForNotification: while waiting for a notification with "pong", timed out/,
      );
    });

    it('shows no part of a secret in the matcher of a failed wait, wherever that is cut', async () => {
      const functions = Array.from({ length: 20 }, (_, index) =>
        Object.assign(() => false, { toString: () => `() => ${'a '.repeat(index * 5)}'${API_TOKEN}'` }),
      );
      for (const matcher of [...functions, API_TOKEN, new RegExp(API_TOKEN)]) {
        const message = await failureOf(pi.waitForNotification(matcher, { timeoutMs: 1 }));
        assert.match(message, /^waitForNotification: while waiting for a notification .*, timed out/);
        assert.doesNotMatch(message, /s3c/);
      }
    });

    it('fails the call in which an extension throws, and goes on', async () => {
      assert.equal(await failureOf(pi.command('boom')), 'command: the command /boom threw: no such luck');
      await pi.command('fail-in agent_start');
      pi.setReply('model', [text('Fine.')]);
      assert.equal(
        await failureOf(pi.run('Go')),
        `run: the extension ${project.path('probe/index.js')} threw in its "agent_start" handler: broken agent_start`,
      );
      await pi.command('fail-in tool_call');
      assert.match(
        await failureOf(pi.tool('bash', { command: 'true' })),
        /"tool_call" handler: broken tool_call/,
      );
      if (!terminal) return;
      await pi.session.press('f9');
      assert.match(await failureOf(pi.waitForEvent('never')), /"f9" handler: broken key/);
    });

    it('explains misuse', async () => {
      assert.match(
        await failureOf(pi.command('tood')),
        /no extension has the command \/tood\. There are .*\/todo/,
      );
      assert.match(await failureOf(pi.tool('nope')), /no active tool "nope"/);
      assert.match(await failureOf(pi.waitForEvent(() => Promise.resolve(false))), /returned a promise/);
      assert.match(await failureOf(pi.run(' ')), /not empty/);
      assert.match(
        await failureOf(pi.send({ type: 'nope' })),
        terminal ? /only the RPC mode/ : /Unknown command: nope/,
      );
    });

    it('saves a fixture that replays in another folder with no config', async () => {
      await pi.save('all.session.json');
      assert.equal((await pi.exit()).code, 0);
      assert.match(await failureOf(pi.run('More')), /exited with code 0/);
      const moved = probeProject().write({ 'all.session.json': project.read('all.session.json') });
      const { verdict, reason, diff } = resultFor(await retakeJson(moved, ['run']), 'all.session.json');
      assert.equal(verdict, 'passed', reason + diff);
    });
  });
}
