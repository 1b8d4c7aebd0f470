import type { Problem } from '../base/source';
import { loadFixture } from '../drivers/check';
import type { Serving } from '../model/serving';
import { CONFIG_NAME } from '../project/config';
import { findUnknownPeer, findUnservedTraffic } from '../project/peer-fit';
import type { Projects } from '../project/projects';
import { hasPeers } from '../project/proxy-config';
import type { Pool } from './pool';

/** Whether the calls were as recorded. `problem` is set where a file has the cause. */
export interface Served {
  verdict: 'passed' | 'diverged' | 'errored';
  reason: string;
  detail?: string;
  problem?: Problem;
  warnings: string[];
}

/**
 * Serves a fixture's peers until `use` settles. It builds and starts nothing. `work` is the folder that stands for the
 * scratch folder. The signal that `use` gets aborts if the peers give up first.
 */
export async function serveFixture(
  file: string,
  work: string,
  projects: Projects,
  pool: Pool,
  use: (serving: Serving, gaveUp: AbortSignal) => Promise<void>,
): Promise<Served> {
  const errored = (reason: string, problem?: Problem): Served => ({
    verdict: 'errored',
    reason,
    problem,
    warnings: [],
  });
  const found = projects.settingOf(file);
  if (!found.ok) return errored(found.problems[0].message, found.problems[0]);
  const [setting, { project }] = [found.value, found.value];
  const fixture = loadFixture(projects.read(file), setting);
  if (!fixture.ok) return errored(fixture.problems[0].message, fixture.problems[0]);
  const obstacle = findUnservedTraffic(fixture.value, project) ?? findUnknownPeer(fixture.value, project);
  if (obstacle) return errored(obstacle.message, obstacle);
  if (!hasPeers(fixture.value, project.config))
    return errored(
      `there is no peer to serve. Add one under "peers" in ${CONFIG_NAME}, and record the fixture again.`,
    );

  const ended = new AbortController();
  const state = { stop: (): void => undefined, used: Promise.resolve() };
  const end = await pool.perform(
    { kind: 'serve', setting, source: fixture.value.source, work },
    {
      // Stopping is no cancellation, since the verdict comes after it.
      signal: new AbortController().signal,
      onHandedOver: (send) => (state.stop = () => send({ kind: 'end' })),
      onServing(serving) {
        state.used = use(serving, ended.signal);
        state.used.then(state.stop, state.stop);
      },
    },
  );
  ended.abort();
  await state.used;
  if (!end.ok) return errored(end.why);
  const { fault, warnings = [] } = end;
  return {
    verdict: fault ? 'diverged' : 'passed',
    reason: fault?.reason ?? '',
    detail: fault?.detail,
    warnings,
  };
}
