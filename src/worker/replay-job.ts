import { problemResult, skippedResult } from '../compare/result';
import type { Result } from '../compare/result';
import { findObstacle, findProblems, loadFixture } from '../project/check';
import { DEFAULT_TIMEOUT_MS } from '../project/config';
import type { Setting } from '../project/project';
import { additionsOf } from '../project/rules';
import { replayByCommand } from '../runners/command-harness';
import { replayByGo } from '../runners/go/replay';
import { replayProcess } from '../runners/process';
import type { Replay, RunContext } from '../runners/replay';
import type { Fixture } from '../session/fixture';
import type { Problem } from '../session/source';
import type { Job } from './protocol';
import { confirmChange, resultOf, slowPatternProblem } from './verdict';

type ReplayJob = Extract<Job, { kind: 'replay' }>;

/** Reports one result for each source. A fixture whose text differs is replayed again first. */
export async function replayJob(
  job: ReplayJob,
  context: RunContext,
  onResult: (result: Result) => void,
): Promise<void> {
  const { setting } = job;
  const warnings = new Map<string, Problem[]>();
  const report = (result: Result) => onResult({ ...result, warnings: warnings.get(result.path) });
  const fixtures: Fixture[] = [];
  for (const source of job.sources) {
    const loaded = loadFixture({ ok: true, value: source }, setting);
    if (!loaded.ok) {
      report(problemResult(source.path, loaded.problems[0]));
      continue;
    }
    warnings.set(source.path, findProblems(loaded.value, setting));
    const { skip } = additionsOf(loaded.value, setting);
    const obstacle = findObstacle(loaded.value, setting);
    if (skip !== undefined) report(skippedResult(source.path, skip));
    else if (obstacle) report(problemResult(source.path, obstacle));
    else fixtures.push(loaded.value);
  }

  const started = performance.now();
  const replays = await replayAll(fixtures, job, context);
  // Fixtures that share a process share its time.
  const durationMs = Math.round((performance.now() - started) / fixtures.length);
  const changed = new Map<Fixture, Result>();
  for (const [fixture, replay] of replays) {
    const result = { ...resultOf(fixture, replay, setting), durationMs };
    if (result.verdict === 'changed' && !job.once) changed.set(fixture, result);
    else report(result);
  }

  const again = await replayAll([...changed.keys()], job, context);
  for (const [fixture, first] of changed) {
    const second = again.get(fixture) ?? { kind: 'cancelled' };
    report({ ...confirmChange(fixture, first, second, setting), durationMs });
  }
}

async function replayProgram(fixture: Fixture, setting: Setting, context: RunContext): Promise<Replay> {
  if (!fixture.metadata.terminal) return replayProcess(fixture, setting, context);
  const { replayTerminal } = await import('../runners/terminal/replay');
  return replayTerminal(fixture, setting, context);
}

async function replayAll(
  fixtures: readonly Fixture[],
  { setting, goBinary }: ReplayJob,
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
        : replayProgram(fixture, setting, context);
    // A runner matches masks too, to know when a signal is due.
    const slow = (error: unknown): Replay => ({
      kind: 'errored',
      problem: slowPatternProblem(error, fixture, setting),
    });
    replays.set(fixture, await replay.catch(slow));
  }
  return replays;
}
