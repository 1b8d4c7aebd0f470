import { replayByCommand } from '../drivers/harness/command';
import { replayByGo } from '../drivers/harness/go/replay';
import { replayProcess } from '../drivers/pipes/replay';
import type { Replay, RunContext } from '../drivers/replay';
import type { Fixture } from '../model/fixture';
import { DEFAULT_TIMEOUT_MS } from '../project/config';
import type { Setting } from '../project/project';
import { replayOffline } from './foreign-links';
import { slowPatternProblem } from './verdict';

async function replayProgram(fixture: Fixture, setting: Setting, context: RunContext): Promise<Replay> {
  if (!fixture.metadata.terminal) return replayProcess(fixture, setting, context);
  const { replayTerminal } = await import('../drivers/terminal/replay');
  return replayTerminal(fixture, setting, context);
}

/** Replays each fixture once, with the runner of the setting. */
export async function replayAll(
  fixtures: readonly Fixture[],
  { setting, goBinary }: { setting: Setting; goBinary?: string },
  context: RunContext,
): Promise<Map<Fixture, Replay>> {
  const { runner, project } = setting;
  if (runner.kind === 'go') {
    if (goBinary === undefined) throw new Error('the Go harness was not built');
    const timeoutMs = project.config.timeoutMs ?? DEFAULT_TIMEOUT_MS;
    return replayByGo(fixtures, { harness: runner.harness, binary: goBinary, timeoutMs }, context);
  }
  const replays = new Map<Fixture, Replay>();
  for (const fixture of fixtures) {
    const replay =
      runner.kind === 'command'
        ? replayByCommand(fixture, runner.command, setting, context)
        : replayOffline(fixture, setting, context, replayProgram);
    // A runner matches masks too, to know when a signal is due.
    const slow = (error: unknown): Replay => ({
      kind: 'errored',
      problem: slowPatternProblem(error, fixture, setting),
    });
    replays.set(fixture, await replay.catch(slow));
  }
  return replays;
}
