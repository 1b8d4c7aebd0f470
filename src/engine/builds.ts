import { randomUUID } from 'node:crypto';
import { remember } from '../base/remember';
import type { Place } from '../base/source';
import type { Purpose } from '../drivers/driver';
import { placeInConfig, type Project, type Setting } from '../project/project';
import type { Job, JobEnd } from '../worker/protocol';
import type { Pool } from './pool';
import type { JobListener } from './worker-process';

export type Build =
  /** Results with equal stamps come from the same build. There is none where nothing is built. */
  { ok: true; stamp?: string; file?: string } | { ok: false; why: string; place?: Place };

/** Two builds in one folder would trample each other, so across runs each waits for the one before. */
const latestByRoot = new Map<string, Promise<unknown>>();

/** The builds of one run: each project's `build` once, then each driver's own, also once. */
export function builder(
  pool: Pool,
  listener: JobListener & { skipBuild?: boolean },
  purpose: Purpose = 'replay',
): (setting: Setting) => Promise<Build> {
  const builds = new Map<Setting, Promise<Build>>();
  const projectBuilds = new Map<Project, Promise<JobEnd>>();
  const inTurn = (root: string, job: Job) => {
    const end = Promise.resolve(latestByRoot.get(root)).then(() => pool.perform(job, listener));
    latestByRoot.set(root, end);
    return end;
  };

  const build = async (setting: Setting): Promise<Build> => {
    const { project } = setting;
    if (project.config.build && !listener.skipBuild) {
      const end = await remember(projectBuilds, project, () =>
        inTurn(project.root, { kind: 'build', project }),
      );
      if (!end.ok) return { ...end, place: placeInConfig(project, ['build']) };
    }
    // Nothing tells whether a build command changed anything, so each counts as new.
    const stamp = project.config.build && randomUUID();
    if (!setting.driver.can.ownsProgram) return { ok: true, stamp };
    const end = await inTurn(project.root, { kind: 'build-driver', setting, purpose });
    return end.ok ? { ok: true, stamp: stamp ?? end.built?.fingerprint, file: end.built?.file } : end;
  };
  return (setting) => remember(builds, setting, () => build(setting));
}
