import { visible } from '../base/display';
import type { Result } from '../compare/result';
import { blessResults } from '../engine/bless/bless';
import type { Pool } from '../engine/pool';
import { runFixtures, type RunListener } from '../engine/run';
import type { Buffers, Rewrite } from '../engine/write';
import { settingKey } from '../project/project';
import type { History } from './history';
import type { KeptFolders } from './kept-folders';
import type { OwnWrites } from './own-writes';
import type { BlessSummary, Choice, RunEvent } from './protocol';
import { outputIdOf, reportOf } from './report';
import type { Results, Run } from './results';
import { stepOutcomesOf } from './steps';
import type { Workspace } from './workspace';

/** Replays and blesses, for the editor. */
export class Actions {
  private runs = 0;

  constructor(
    private readonly workspace: Workspace,
    private readonly results: Results,
    private readonly buffers: Buffers,
    private readonly history: History,
    private readonly pool: Pool,
    private readonly ownWrites: OwnWrites,
    private readonly kept: KeptFolders,
  ) {}

  /** The results of the flows in `played` have artifacts. */
  run(
    paths: readonly string[],
    signal: AbortSignal,
    emit: (event: RunEvent) => void,
    played?: readonly string[],
  ): Promise<void> {
    this.workspace.beginAction();
    const started = new Set<string>();
    const noting = (event: RunEvent) => {
      if (event.kind === 'started') for (const path of event.paths) started.add(path);
      emit(event);
    };
    const onResult = (result: Result, run: Run) => {
      // A fixture whose turn never came keeps the result that it had.
      if (signal.aborted && !started.has(result.path)) {
        emit({ kind: 'result', report: reportOf(result) });
        return;
      }
      this.results.add(result, run);
      const current = this.results.get(result.path)?.current;
      const steps = current?.steps && stepOutcomesOf(result.path, current.steps, this.workspace.projects);
      emit({ kind: 'result', report: reportOf(current ?? result), steps });
    };
    return this.replay(paths, signal, noting, onResult, played);
  }

  bless(choice: Choice, signal: AbortSignal): Promise<BlessSummary> {
    return this.history.inTurn(() => this.blessNow(choice, signal));
  }

  /** Writes only output that the user has been shown. */
  private async blessNow(
    { paths, selection, shown: shownId }: Choice,
    signal: AbortSignal,
  ): Promise<BlessSummary> {
    this.workspace.beginAction();
    const summary: BlessSummary = { blessed: [], refused: [], unseen: [] };
    const ready: Result[] = [];
    const doubtful = new Map<string, Result>();
    for (const path of paths) {
      const held = this.results.get(path);
      // A stale result goes to the engine all the same, which says why it refuses.
      const result = held?.current ?? held?.replayed;
      if (!held || !result || ['errored', 'skipped'].includes(result.verdict)) summary.unseen.push(path);
      else if (shownId !== undefined && shownId !== outputIdOf(held.replayed)) summary.unseen.push(path);
      else if (!held.current && result.verdict !== 'changed') summary.unseen.push(path);
      else if (result.verdict === 'changed' && (held.outdated || held.replayed.verdict === 'passed'))
        doubtful.set(path, result);
      else ready.push(result);
    }

    // After a rebuild, or a checkout that changed a passing fixture, the program may print something else by now.
    await this.replay(
      [...doubtful.keys()],
      signal,
      () => undefined,
      (again) => {
        const shown = doubtful.get(again.path);
        if (shown && outputIdOf(shown) === outputIdOf(again)) ready.push(shown);
        else summary.unseen.push(again.path);
      },
    );
    if (signal.aborted) return { blessed: [], refused: [], unseen: [] };

    const rewrites: Rewrite[] = [];
    for (const [path, outcome] of await blessResults(ready, this.workspace.freshProjects(), this.buffers, {
      selection,
    })) {
      if (outcome.kind === 'blessed') rewrites.push(outcome.rewrite);
      else if (outcome.kind !== 'unchanged') summary.refused.push({ path, reason: visible(outcome.reason) });
    }
    summary.change = this.history.noteRewrites(rewrites);
    summary.blessed = rewrites.map((rewrite) => rewrite.before.path);
    return summary;
  }

  private replay(
    paths: readonly string[],
    signal: AbortSignal,
    emit: (event: RunEvent) => void,
    onResult: (result: Result, run: Run) => void,
    artifacts?: readonly string[],
  ): Promise<void> {
    if (paths.length === 0) return Promise.resolve();
    const run: Run = { number: ++this.runs, startedAt: Date.now(), builds: this.results.currentBuilds() };
    const listener: RunListener = {
      signal,
      artifacts,
      onStart: (started) => emit({ kind: 'started', paths: started }),
      onStep: (step) => emit({ kind: 'step', ...step }),
      onBuildOutput: (text) => emit({ kind: 'output', text }),
      onBuilt: (setting, stamp) => {
        run.builds.set(settingKey(setting), stamp);
        this.results.noteBuild(setting, stamp);
      },
      keep: this.kept.wants(paths),
      onResult: (result) => {
        if (!result.cutShort) this.kept.add(result);
        onResult(result, run);
      },
    };
    return this.ownWrites.during(() =>
      runFixtures(paths, this.workspace.freshProjects(), this.pool, listener),
    );
  }
}
