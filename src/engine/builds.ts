import { randomUUID } from 'node:crypto';
import { remember } from '../base/remember';
import type { Place } from '../base/source';
import { DEFAULT_TIMEOUT_MS } from '../project/config';
import { placeInConfig } from '../project/project';
import type { Project, Setting } from '../project/project';
import type { Job, JobEnd } from '../worker/protocol';
import type { Pool } from './pool';
import type { JobListener } from './worker-process';

export type Build =
  /** Results with equal stamps come from the same build. There is none where nothing is built. */
  { ok: true; stamp?: string; goBinary?: string } | { ok: false; why: string; place?: Place };

/** Two builds in one folder would trample each other, so across runs each waits for the one before. */
const latestByRoot = new Map<string, Promise<unknown>>();

/** The builds of one run: each project's `build` once, then each Go package's test binary or program. */
export function builder(
  pool: Pool,
  listener: JobListener,
  purpose: 'replay' | 'record' = 'replay',
): (setting: Setting) => Promise<Build> {
  const projectBuilds = new Map<Project, Promise<JobEnd>>();
  const inTurn = (root: string, job: Job) => {
    const end = Promise.resolve(latestByRoot.get(root)).then(() => pool.perform(job, listener));
    latestByRoot.set(root, end);
    return end;
  };

  return async ({ project, runner }) => {
    if (project.config.build) {
      const end = await remember(projectBuilds, project, () =>
        inTurn(project.root, { kind: 'build', project }),
      );
      if (!end.ok) return { ...end, place: placeInConfig(project, ['build']) };
    }
    // Nothing tells whether a build command changed anything, so each counts as new.
    const stamp = project.config.build && randomUUID();
    if (runner.kind !== 'go') return { ok: true, stamp };
    const timeoutMs = project.config.timeoutMs ?? DEFAULT_TIMEOUT_MS;
    const { harness } = runner;
    const end = await inTurn(
      project.root,
      purpose === 'replay' ? { kind: 'build-go', harness, timeoutMs } : { kind: 'build-go-program', harness },
    );
    return end.ok
      ? { ok: true, stamp: stamp ?? end.goBinary?.fingerprint, goBinary: end.goBinary?.file }
      : end;
  };
}
