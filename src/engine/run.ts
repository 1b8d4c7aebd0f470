import { randomUUID } from 'node:crypto';
import { setMaxListeners } from 'node:events';
import { remember } from '../base/remember';
import type { Place, Source } from '../base/source';
import { unlessThrown } from '../base/unless-thrown';
import { erroredResult, problemResult, skippedResult, type Result } from '../compare/result';
import { driverOf } from '../drivers/drivers';
import { removeFolder } from '../os/scratch';
import { limitGarbageFor } from '../os/v8-flags';
import { secretsOf } from '../project/placeholders';
import type { Setting } from '../project/project';
import type { Projects } from '../project/projects';
import { hidden } from '../secrets/shown';
import type { StepProgress } from '../worker/protocol';
import { builder, type Build } from './builds';
import { groupBySetting } from './by-setting';
import type { Pool } from './pool';
import { RememberedTimes } from './times';
import { nameScratchFolder } from './worker-process';

export interface RunListener {
  signal: AbortSignal;
  /** Replays each fixture only once, even if its text differs. */
  once?: boolean;
  /** A pass comes without its evidence. */
  lean?: boolean;
  /** The result of a flow comes with its artifacts: of every flow, or of these. */
  artifacts?: boolean | readonly string[];
  /** The scratch folder of a fixture that fails stays, as its result's `kept`. The caller owns it. */
  keep?: boolean;
  /** The config's `build` does not run. A driver's own still does. */
  skipBuild?: boolean;
  /** In place of builds of this run's own, so that several runs can share them. */
  build?: (setting: Setting) => Promise<Build>;
  /** Called exactly once for each fixture. */
  onResult(result: Result): void;
  onStart?(paths: string[]): void;
  onStep?(step: StepProgress): void;
  onBuildOutput?(text: string): void;
  /** Results under this setting that have another stamp are from an older build. */
  onBuilt?(setting: Setting, stamp: string): void;
}

/** Handing over a quick fixture costs nearly as much as its replay, so those go in batches of about this long. */
const BATCH_MS = 100;
/** No batch takes more than this part of what is left for a worker, in case its fixtures turn out slow. */
const SHARES = 3;

/** The results of a run, by path. */
export async function collectResults(
  paths: readonly string[],
  projects: Projects,
  pool: Pool,
  listener: Omit<RunListener, 'onResult'>,
): Promise<Result[]> {
  const results: Result[] = [];
  await runFixtures(paths, projects, pool, { ...listener, onResult: (result) => results.push(result) });
  return results.sort((a, b) => (a.path < b.path ? -1 : 1));
}

/** Builds what the fixtures need, and replays them. It never writes a fixture. */
export async function runFixtures(
  paths: readonly string[],
  projects: Projects,
  pool: Pool,
  listener: RunListener,
): Promise<void> {
  const { artifacts, signal } = listener;
  setMaxListeners(0, signal);
  const giveUp = (path: string, why: string, place?: Place) =>
    listener.onResult(signal.aborted ? skippedResult(path) : erroredResult(path, why, place));

  const timesByRoot = new Map<string, RememberedTimes>();
  const timesOf = ({ project: { root } }: Setting) =>
    remember(timesByRoot, root, () => new RememberedTimes(root));

  const replay = async (batch: string[], setting: Setting, built: string | undefined): Promise<void> => {
    const sources: Source[] = [];
    for (const path of batch) {
      const source = signal.aborted ? undefined : projects.read(path);
      if (source?.ok) sources.push(source.value);
      else listener.onResult(source ? problemResult(path, source.problems[0]) : skippedResult(path));
    }
    if (sources.length === 0) return;
    limitGarbageFor(sources);
    const held = new Set(sources.map((source) => source.path));
    listener.onStart?.([...held]);
    const onResult = (result: Result) => {
      if (!held.delete(result.path)) return;
      // Fixtures that share a process have no times of their own.
      if (!driverOf(setting).largestBatch) timesOf(setting).note(result);
      listener.onResult(result);
    };
    // If there is no temporary folder, the worker's start says so.
    const keepIn = listener.keep
      ? unlessThrown(() => new Map([...held].map((path) => [path, nameScratchFolder()])))
      : undefined;
    const end = await pool.perform(
      {
        kind: 'replay',
        setting,
        sources,
        built,
        once: listener.once,
        lean: listener.lean,
        artifacts: typeof artifacts === 'object' ? artifacts.some((path) => held.has(path)) : artifacts,
        keepIn,
      },
      { signal, onResult, onStep: (step) => listener.onStep?.(step) },
    );
    for (const [path, folder] of keepIn ?? []) if (held.has(path)) removeFolder(folder);
    // Results may have died with the worker, so only a run of each alone tells which fixture is to blame.
    if (!end.ok && sources.length > 1 && !driverOf(setting).largestBatch) {
      for (const path of held) await replay([path], setting, built);
      return;
    }
    for (const path of held) giveUp(path, end.ok ? 'the worker gave no result. Run it again.' : end.why);
  };

  const build =
    listener.build ??
    builder(pool, {
      signal,
      skipBuild: listener.skipBuild,
      onOutput: (text) => listener.onBuildOutput?.(text),
    });
  const runSetting = async ([setting, given]: [Setting, string[]]) => {
    const ownPaths = timesOf(setting).slowestFirst(given);
    const built = await build(setting);
    if (!built.ok) {
      // It may have replaced the program before it failed.
      listener.onBuilt?.(setting, randomUUID());
      const why = hidden(built.why, secretsOf(setting.project));
      for (const path of ownPaths) giveUp(path, why, built.place);
      return;
    }
    if (built.stamp !== undefined) listener.onBuilt?.(setting, built.stamp);
    const { largestBatch } = driverOf(setting);
    // Fixtures are read as their turn comes, so that a large suite is never all in memory.
    let next = 0;
    const lane = async () => {
      let msEach = Infinity;
      while (next < ownPaths.length) {
        const share = (ownPaths.length - next) / (pool.size * SHARES);
        const size = largestBatch
          ? Math.min(Math.ceil(ownPaths.length / pool.size), largestBatch)
          : Math.max(1, Math.floor(Math.min(BATCH_MS / msEach, share)));
        const started = performance.now();
        await replay(ownPaths.slice(next, (next += size)), setting, built.file);
        msEach = Math.max(1, (performance.now() - started) / size);
      }
    };
    await Promise.all(Array.from({ length: Math.min(pool.size, ownPaths.length) }, lane));
  };

  const bySetting = groupBySetting(new Set(paths), projects, (path, fault) =>
    listener.onResult(problemResult(path, fault)),
  );
  await Promise.all(Array.from(bySetting, runSetting));
  for (const times of timesByRoot.values()) times.save();
}
