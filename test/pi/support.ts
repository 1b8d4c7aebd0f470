import { spawnSync } from 'node:child_process';
import { createRequire } from 'node:module';
import path from 'node:path';
import type * as Library from '../../src/api/index';
import type * as PiLibrary from '../../src/pi/index';
import { LIBRARY } from '../api/session/support';
import { skipIfMissing } from '../support/needs';
import { REPOSITORY, TestProject } from '../support/project';

const load = createRequire(__filename);
export const { fault, hold, text, toolCall } = load(LIBRARY) as typeof Library;
export const { startPi } = load(path.join(REPOSITORY, 'dist', 'pi.js')) as typeof PiLibrary;

/** For a wait that has to pass, however busy the machine is. */
export const timeoutMs = 50_000;

/** It does not start Pi, which would take seconds. */
export function needsPi(context: Mocha.Context): void {
  context.timeout(120_000);
  const found = spawnSync('sh', ['-c', 'command -v pi']).status === 0;
  skipIfMissing(context, found ? undefined : '"pi" is not installed');
}

/** Does what the example does not, and fails on demand. */
const PROBE = `
export default function (pi) {
  const command = (name, handler) => pi.registerCommand(name, { handler });
  let failsIn;
  command('boom', () => { throw new Error('no such luck'); });
  command('fail-in', (event) => { failsIn = event; });
  for (const event of ['agent_start', 'tool_call'])
    pi.on(event, () => {
      if (failsIn !== event) return;
      failsIn = undefined;
      throw new Error('broken ' + event);
    });
  pi.registerShortcut('f9', { handler() { throw new Error('broken key'); } });
  command('ask', async (_, { ui }) => {
    const answers = [await ui.input('Name?'), await ui.editor('Letter', 'Dear'), await ui.confirm('Sure?', '')];
    ui.notify(JSON.stringify([...answers, await ui.select('Which?', ['a', 'b']), await ui.select('And?', ['c'])]));
  });
  command('delegate', (task) => pi.sendUserMessage(task));
  let ui;
  pi.on('session_start', (_, context) => (ui = context.ui).setStatus('probe', 'started'));
  pi.events.on('ping', (data) => setTimeout(() => ui.notify('pong ' + data.n, 'warning'), 20));
}
`;

export function probeProject(): TestProject {
  return TestProject.copyOfExample('pi-extension').write({ 'probe/index.js': PROBE });
}

export const EXTENSIONS = ['todo.mjs', 'probe'];
