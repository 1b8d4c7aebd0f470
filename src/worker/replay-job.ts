import type { Problem, Source } from '../base/source';
import { withoutLeaks } from '../compare/hidden-result';
import { problemResult, skippedResult } from '../compare/result';
import type { Result } from '../compare/result';
import type { RunContext } from '../drivers/replay';
import type { Fixture } from '../model/fixture';
import { findObstacle, findProblems, loadFixture } from '../project/check';
import { secretsOf } from '../project/placeholders';
import { additionsOf } from '../project/rules';
import type { Job } from './protocol';
import { replayAll } from './replays';
import { examineRequests } from './request-verdict';
import { confirmChange, resultOf } from './verdict';

type ReplayJob = Extract<Job, { kind: 'replay' }>;

/** Reports one result for each source, as soon as it is known, fit to be shown. */
export async function replayJob(
  job: ReplayJob,
  context: RunContext,
  onResult: (result: Result) => void,
): Promise<void> {
  const { setting } = job;
  const warnings = new Map<string, Problem[]>();
  const secrets = secretsOf(setting.project);
  const report = (result: Result) => {
    const all = [...(warnings.get(result.path) ?? []), ...(result.warnings ?? [])];
    onResult(withoutLeaks({ ...result, warnings: all }, secrets));
  };
  const admit = (source: Source): Fixture[] => {
    const loaded = loadFixture({ ok: true, value: source }, setting);
    if (!loaded.ok) {
      report(problemResult(source.path, loaded.problems[0]));
      return [];
    }
    warnings.set(source.path, findProblems(loaded.value, setting));
    const { skip } = additionsOf(loaded.value, setting);
    const obstacle = findObstacle(loaded.value, setting);
    if (skip !== undefined) report(skippedResult(source.path, skip));
    else if (obstacle) report(problemResult(source.path, obstacle));
    else return [loaded.value];
    return [];
  };
  if (setting.runner.kind === 'go') return settle(job.sources.flatMap(admit), job, context, report);
  for (const source of job.sources) await settle(admit(source), job, context, report);
}

/** A fixture whose text or requests differ is replayed again. Only a Go harness replays several fixtures as one. */
async function settle(
  fixtures: readonly Fixture[],
  job: ReplayJob,
  context: RunContext,
  report: (result: Result) => void,
): Promise<void> {
  const { setting } = job;
  const started = performance.now();
  const warnings: Problem[] = [];
  const replays = await replayAll(fixtures, job, {
    ...context,
    warn: (problem) => warnings.push(problem),
  });
  // Fixtures that share a process share its time.
  const durationMs = Math.round((performance.now() - started) / fixtures.length);
  const changed = new Map<Fixture, Result>();
  for (const [fixture, replay] of replays) {
    const first = await examineRequests(
      fixture,
      replay,
      resultOf(fixture, replay, setting, job.lean),
      setting,
      context,
    );
    const result = { ...first, durationMs, warnings, locked: fixture.metadata.locked };
    if (result.verdict === 'changed' && !job.once) changed.set(fixture, result);
    else report(result);
  }

  if (changed.size === 0) return;
  const again = await replayAll([...changed.keys()], job, context);
  for (const [fixture, first] of changed) {
    const second = again.get(fixture) ?? { kind: 'cancelled' };
    const result = await examineRequests(
      fixture,
      second,
      confirmChange(fixture, first, second, setting),
      setting,
      context,
    );
    report({ ...result, durationMs, warnings, locked: first.locked });
  }
}
