import type { Problem, Source } from '../base/source';
import { problemResult, skippedResult } from '../compare/result';
import type { Result } from '../compare/result';
import { isQueueable } from '../drivers/pipes/replay';
import type { RunContext } from '../drivers/replay';
import type { Fixture } from '../model/fixture';
import { canQueue } from '../os/queue';
import { findObstacle, findProblems, loadFixture } from '../project/check';
import { additionsOf } from '../project/rules';
import type { Job } from './protocol';
import { replayAll } from './replays';
import { examineRequests } from './request-verdict';
import { confirmChange, resultOf } from './verdict';

type ReplayJob = Extract<Job, { kind: 'replay' }>;

/** So many scratch folders may wait for their programs, in each worker. */
const LONGEST_QUEUE = 32;
/** A queue of larger fixtures could fill the heap, and would gain nothing. */
const LARGEST_QUEUED = 256 * 1024;

/** Reports one result for each source, as soon as it is known. */
export async function replayJob(
  job: ReplayJob,
  context: RunContext,
  onResult: (result: Result) => void,
): Promise<void> {
  const { setting } = job;
  const warnings = new Map<string, Problem[]>();
  const report = (result: Result) =>
    onResult({ ...result, warnings: [...(warnings.get(result.path) ?? []), ...(result.warnings ?? [])] });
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

  const queues = job.sources.length > 1 && (await canQueue());
  const underWay: Promise<void>[] = [];
  const drainTo = (length: number) => Promise.all(underWay.splice(0, underWay.length - length));
  const all: Promise<unknown>[] = [];
  try {
    for (const source of job.sources) {
      const [fixture] = admit(source);
      if (!fixture) continue;
      const alone = !queues || source.text.length > LARGEST_QUEUED || !isQueueable(fixture, setting);
      if (alone) await drainTo(0);
      const settling = settle([fixture], job, context, report);
      all.push(settling.catch(() => undefined));
      underWay.push(settling);
      if (alone) await drainTo(0);
      else if (underWay.length === LONGEST_QUEUE) await drainTo(LONGEST_QUEUE / 2);
    }
    await drainTo(0);
  } finally {
    // Even if one fails, the job is not over until all have ended.
    await Promise.all(all);
  }
}

/** A fixture whose text or requests differ is replayed again. Only a Go harness replays several fixtures as one. */
async function settle(
  fixtures: readonly Fixture[],
  job: ReplayJob,
  context: RunContext,
  report: (result: Result) => void,
): Promise<void> {
  const { setting } = job;
  let ranMs: number | undefined;
  const started = performance.now();
  const warnings: Problem[] = [];
  const replays = await replayAll(fixtures, job, {
    ...context,
    onTimed: (ms) => (ranMs = ms),
    warn: (problem) => warnings.push(problem),
  });
  // Fixtures that share a process share its time.
  const durationMs = Math.round(ranMs ?? (performance.now() - started) / fixtures.length);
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
