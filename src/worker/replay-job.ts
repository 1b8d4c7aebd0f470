import type { Problem, Source } from '../base/source';
import { withoutLeaks } from '../compare/hidden-result';
import { isFailure, problemResult, skippedResult, type Result } from '../compare/result';
import { findObstacle, findProblems, loadFixture } from '../drivers/check';
import { driverOf } from '../drivers/drivers';
import { findPlatformMisfit } from '../drivers/platform-fit';
import type { RunContext } from '../drivers/replay';
import type { Artifacts } from '../model/artifacts';
import type { Fixture } from '../model/fixture';
import { HeldFolders } from '../os/kept-folders';
import { secretsOf } from '../project/placeholders';
import type { Setting } from '../project/project';
import { additionsOf } from '../project/rules';
import { underLimit } from './platform-limit';
import type { Job, StepProgress } from './protocol';
import { examineRequests } from './request-verdict';
import { runOnce } from './run-once';
import { confirmChange, resultOf } from './verdict';

/** Reports one result for each source, as soon as it is known, fit to be shown. */
export async function replayJob(
  { setting, sources, once, lean, keepIn, artifacts: wantsArtifacts }: Extract<Job, { kind: 'replay' }>,
  context: RunContext,
  { onResult, onStep }: { onResult: (result: Result) => void; onStep?: (step: StepProgress) => void },
): Promise<void> {
  const secrets = secretsOf(setting.project);
  const report = (result: Result) => onResult(withoutLeaks(result, secrets));
  for (const batch of driverOf(setting).largestBatch ? [sources] : sources.map((source) => [source])) {
    // Read.
    const problems = new Map<Fixture, Problem[]>();
    for (const source of batch) {
      const read = readForReplay(source, setting, context);
      if ('verdict' in read) report(read);
      else problems.set(read.fixture, read.warnings);
    }

    // Prepare and run. Fixtures that share a process share its time.
    const started = performance.now();
    const ofRun: Problem[] = [];
    let artifacts: Artifacts | undefined;
    let limit: Problem | undefined;
    const progress = stepReporter(batch[0]?.path ?? '', onStep);
    const scratch = keepIn?.get(batch[0]?.path ?? '');
    const held = scratch === undefined ? undefined : new HeldFolders(scratch);
    const contextOf = (replay: number) => held?.lendTo(context, replay) ?? context;
    const replays = await runOnce([...problems.keys()], setting, {
      ...contextOf(1),
      warn: (each) => ofRun.push(each),
      onLimit: (each) => (limit ??= each),
      onStep: progress.note,
      onArtifacts: wantsArtifacts ? (made) => (artifacts = made) : undefined,
    }).finally(progress.end);
    const durationMs = Math.round((performance.now() - started) / problems.size);
    const finish = (fixture: Fixture, result: Result, ofReplay = 1) => {
      const warnings = [...(problems.get(fixture) ?? []), ...ofRun];
      report({
        ...underLimit(result, limit),
        durationMs,
        warnings,
        locked: fixture.metadata.locked,
        ...(artifacts && { artifacts }),
        ...held?.keepOnly(isFailure(result.verdict) ? ofReplay : undefined),
      });
    };

    // Compare.
    const changed = new Map<Fixture, Result>();
    for (const [fixture, replay] of replays) {
      const compared = resultOf(fixture, replay, setting, lean);
      const result = await examineRequests(fixture, replay, compared, setting, context);
      if (result.verdict === 'changed' && !once) changed.set(fixture, result);
      else finish(fixture, result);
    }

    // Run again where the text differs, to tell a change from text that varies.
    const again = await runOnce([...changed.keys()], setting, contextOf(2));
    for (const [fixture, first] of changed) {
      const replay = again.get(fixture) ?? { kind: 'cancelled' };
      const confirmed = confirmChange(fixture, first, replay, setting);
      const ofReplay = confirmed.verdict === 'changed' || confirmed.verdict === 'unstable' ? 1 : 2;
      finish(fixture, await examineRequests(fixture, replay, confirmed, setting, context), ofReplay);
    }
  }
}

/** A fixture that is not to be run has its result at once. */
export function readForReplay(
  source: Source,
  setting: Setting,
  { scratch }: RunContext,
): { fixture: Fixture; warnings: Problem[] } | Result {
  const loaded = loadFixture({ ok: true, value: source }, setting);
  if (!loaded.ok) return { ...problemResult(source.path, loaded.problems[0]), warnings: [] };
  const fixture = loaded.value;
  const warnings = findProblems(fixture, setting);
  const skip = additionsOf(fixture, setting).skip ?? findPlatformMisfit(fixture, setting, scratch);
  if (skip !== undefined) return { ...skippedResult(source.path, skip), warnings };
  const obstacle = findObstacle(fixture, setting);
  return obstacle ? { ...problemResult(source.path, obstacle), warnings } : { fixture, warnings };
}

const PROGRESS_MS = 500;

/** Most fixtures end before there is anything to tell. */
function stepReporter(
  path: string,
  onStep?: (step: StepProgress) => void,
): { note: (index: number, count: number) => void; end: () => void } {
  let latest: StepProgress;
  let timer: NodeJS.Timeout | undefined;
  const tell = () => {
    timer = undefined;
    onStep?.(latest);
  };
  return {
    note(index, count) {
      latest = { path, index, count };
      if (count > 1) timer ??= setTimeout(tell, PROGRESS_MS);
    },
    end: () => clearTimeout(timer),
  };
}
