import { randomUUID } from 'node:crypto';
import type { Place } from '../base/source';
import { CONFIG_NAME } from '../project/config';
import { secretsOf } from '../project/placeholders';
import { placeInConfig, type Setting } from '../project/project';
import type { Projects } from '../project/projects';
import { hidden } from '../secrets/shown';
import { builder } from './builds';
import { withPool } from './pool';
import type { JobListener } from './worker-process';

export interface DebugRunListener extends Pick<
  JobListener,
  'signal' | 'onOutput' | 'onDebuggee' | 'onHandedOver'
> {
  /** Results under this setting that have another stamp are from an older build. */
  onBuilt(setting: Setting, stamp: string): void;
}

export interface DebugFault {
  why: string;
  place?: Place;
}

/** Builds what a fixture needs, and runs it for a debugger. It gives no verdict, only why it could not be debugged. */
export async function debugFixture(
  file: string,
  projects: Projects,
  listener: DebugRunListener,
): Promise<DebugFault | undefined> {
  const [found, source] = [projects.settingOf(file), projects.read(file)];
  if (!found.ok) return { why: found.problems[0].message, place: found.problems[0] };
  if (!source.ok) return { why: source.problems[0].message };
  const setting = found.value;
  const obstacle = findDebugObstacle(setting);
  if (obstacle) return obstacle;

  // A worker of its own, so that a program at a breakpoint holds up no replay.
  return withPool(1, async (pool) => {
    const built = await builder(pool, { signal: listener.signal, onOutput: listener.onOutput })(setting);
    const stamp = built.ok ? built.stamp : randomUUID();
    if (stamp !== undefined) listener.onBuilt(setting, stamp);
    if (!built.ok) return { why: hidden(built.why, secretsOf(setting.project)), place: built.place };
    const end = await pool.perform({ kind: 'debug', setting, source: source.value }, listener);
    return end.ok ? undefined : { why: end.why };
  });
}

function findDebugObstacle({ project, driver }: Setting): DebugFault | undefined {
  if (!driver.can.runsProgram)
    return {
      why: `the project's harness replays it, and Retake does not start the program. Debug the harness's own test, or set "harness": false in ${CONFIG_NAME}.`,
      place: placeInConfig(project, ['harness']),
    };
  if (project.config.network === 'isolated')
    return {
      why: `a debugger cannot reach into an isolated network. Remove "network" from ${CONFIG_NAME} while you debug.`,
      place: placeInConfig(project, ['network']),
    };
  return undefined;
}
