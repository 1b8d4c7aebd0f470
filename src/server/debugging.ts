import { visible } from '../base/display';
import { startOf } from '../base/source';
import { debugFixture } from '../engine/debug';
import type { FromDebugger } from '../model/debugging';
import type { Context } from './context';

/** Runs fixtures for the editor's debugger. Such a run leaves no result, so nothing of it can be blessed. */
export function answerDebugging({ channel, workspace, results }: Context): void {
  const running = new Map<number, (message: FromDebugger) => void>();
  channel.listen('retake/debugger', ({ runId, message }) => running.get(runId)?.(message));
  channel.answer('retake/debug', async ({ runId, path }, signal) => {
    workspace.beginAction();
    const fault = await debugFixture(path, workspace.freshProjects(), {
      signal,
      onOutput: (text) => channel.tell('retake/runEvent', { runId, event: { kind: 'output', text } }),
      onBuilt: (setting, stamp) => results.noteBuild(setting, stamp),
      onHandedOver: (_send, _tellPeers, tellDebugging) => running.set(runId, tellDebugging),
      onDebuggee: (debuggee) => channel.tell('retake/debuggee', { runId, debuggee }),
    }).finally(() => running.delete(runId));
    if (!fault || signal.aborted) return null;
    const { path: file, range } = fault.place ?? startOf(path);
    return { text: visible(fault.why), place: { path: file, range } };
  });
}
