import { setMaxListeners } from 'node:events';
import { counted, visible } from '../../base/display';
import { listOf } from '../../base/listing';
import type { Result, Verdict } from '../../compare/result';
import type { LineCoverage } from '../../model/line-coverage';
import { relativePath } from '../../os/disk';
import { CONFIG_NAME } from '../../project/config';
import { secretsOf } from '../../project/placeholders';
import type { Setting } from '../../project/project';
import type { Projects } from '../../project/projects';
import { hidden } from '../../secrets/shown';
import { groupBySetting } from '../by-setting';
import type { Pool } from '../pool';
import { Tally } from './tally';

export interface MeasureListener {
  signal: AbortSignal;
  onProgress?(done: number, count: number): void;
  onBuildOutput?(text: string): void;
}

type Replayed = Pick<Result, 'path' | 'verdict' | 'executable'>;

const KEPT_SHAPE: readonly Verdict[] = ['passed', 'changed', 'unstable'];

const WHAT_IS_MEASURED = `Retake measures Node, Python and Go programs that run from the project's own files, and that are not killed. If yours is one, map it under "programs" in ${CONFIG_NAME}, so that no installed copy runs.`;

/**
 * Replays the fixtures of a finished run once more, to see which lines they reach. Measuring alters a program's
 * environment, speed and binary, which is why no verdict comes from here. Undefined if it was cancelled.
 */
export async function measureLines(
  results: readonly Replayed[],
  projects: Projects,
  pool: Pool,
  listener: MeasureListener,
): Promise<LineCoverage | undefined> {
  const { signal } = listener;
  setMaxListeners(0, signal);
  const ran = results.filter(({ verdict }) => verdict !== 'errored' && verdict !== 'skipped');
  const byPath = new Map(ran.map((result, index) => [result.path, { ...result, index }]));
  const tally = new Tally();
  const warnings = new Set<string>();
  const lineless: string[] = [];
  const strayed: string[] = [];
  let done = 0;

  const measureSetting = async ([given, paths]: [Setting, string[]]) => {
    const { project } = given;
    const warn = (text: string) => warnings.add(visible(hidden(text, secretsOf(project))));
    const executables = [...new Set(paths.flatMap((path) => byPath.get(path)?.executable ?? []))];
    const build = await pool.perform(
      { kind: 'build-measured', setting: given, executables },
      { signal, onOutput: (text) => listener.onBuildOutput?.(text) },
    );
    if (!build.ok) return void warn(build.why);
    build.warnings?.forEach(warn);
    const setting = { ...given, project: { ...project, config: build.config ?? project.config } };

    const measure = async (path: string) => {
      const [source, name] = [projects.read(path), relativePath(project.root, path)];
      const end = source.ok
        ? await pool.perform(
            { kind: 'measure', setting, source: source.value, built: build.built?.file },
            { signal },
          )
        : { ok: false as const, why: source.problems[0].message };
      listener.onProgress?.(++done, ran.length);
      if (!end.ok) return void warn(`${name} is left out: ${end.why}`);
      const [{ measured }, first] = [end, byPath.get(path)];
      if (!measured || !first) return;
      tally.add(first.index, measured.files);
      measured.warnings.forEach(warn);
      if (KEPT_SHAPE.includes(first.verdict) && !KEPT_SHAPE.includes(measured.verdict)) strayed.push(name);
      const isExplained = measured.warnings.length > 0;
      if (!isExplained && measured.files.every(({ reached }) => reached.length === 0)) lineless.push(name);
    };
    // One iterator for all lanes, so that a fixture is read only when its turn comes.
    const waiting = paths.values();
    const lane = async () => {
      for (const path of waiting) if (!signal.aborted) await measure(path);
    };
    await Promise.all(Array.from({ length: pool.size }, lane));
  };

  listener.onProgress?.(0, ran.length);
  await Promise.all(Array.from(groupBySetting(byPath.keys(), projects), measureSetting));
  if (signal.aborted) return undefined;

  const named = (names: string[]) => `${counted(names.length, 'fixture')} (${listOf(names.sort())})`;
  const all = [...warnings].sort();
  if (ran.length === 0) all.push('no fixture ran to its end. Fix those that are errored or skipped first.');
  if (lineless.length > 0) all.push(`${named(lineless)} reached no line. ${WHAT_IS_MEASURED}`);
  if (strayed.length > 0) {
    all.push(
      `${named(strayed)} took another course while being measured, so the lines may not be those of a plain replay. Look for what depends on the program's speed, its environment or the place of its binary.`,
    );
  }
  const files = tally.files();
  const reachesAny = files.some(({ lines }) => lines.some(({ fixtures }) => fixtures.length > 0));
  return { fixtures: [...byPath.keys()], files: reachesAny ? files : [], warnings: all };
}
