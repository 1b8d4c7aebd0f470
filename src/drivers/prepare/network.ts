import { messageOf } from '../../base/display';
import { placeOfCommand, type Fixture } from '../../model/fixture';
import { isolatedNetwork, type Isolation } from '../../os/isolation';
import { sleepTokenOf } from '../../os/process-table';
import type { Traffic, TrafficMode, TrafficSite } from '../../peers/traffic';
import { placeInConfig } from '../../project/project';
import { hasPeers } from '../../project/proxy-config';
import { errored, type RunContext, type Stopped } from '../replay';

/** What the commands of one run can reach. */
export interface Network {
  /** Undefined for a run with no peer and no proxy. */
  traffic: Traffic | undefined;
  wrapper: string[] | undefined;
}

/** Has `use` run with the project's peers started. The context that it gets is also cancelled when they give up. */
export async function withNetwork<T>(
  fixture: Fixture,
  mode: TrafficMode,
  site: Omit<TrafficSite, 'listen' | 'isBusy' | 'warn'>,
  context: RunContext,
  use: (network: Network, context: RunContext) => Promise<T>,
): Promise<T | Stopped> {
  const { project } = site;
  let isolation: Isolation | undefined;
  try {
    if (project.config.network === 'isolated') isolation = await isolatedNetwork();
  } catch (error) {
    return errored(placeInConfig(project, ['network']) ?? placeOfCommand(fixture), messageOf(error));
  }
  const wrapper = isolation?.wrapper;
  if (!hasPeers(fixture, project.config)) return use({ traffic: undefined, wrapper }, context);

  const [{ Traffic }, { listenOnLoopback }] = await Promise.all([
    import('../../peers/traffic'),
    import('../../peers/port'),
  ]);
  const groups = new Set<number>();
  const traffic = new Traffic(fixture, mode, {
    ...site,
    foreignLinks: context.foreignLinks,
    replyLink: context.replyLink,
    warn: (problem) => context.warn?.(problem),
    listen: () => isolation?.listen() ?? listenOnLoopback(),
    isBusy: () =>
      context.debug?.isHeld() === true || [...groups].some((pid) => sleepTokenOf(pid) === undefined),
  });
  const onGroup = (pid: number, running: boolean, guarded?: boolean) => {
    if (running) groups.add(pid);
    else groups.delete(pid);
    context.onGroup(pid, running, guarded);
  };
  try {
    await traffic.start();
    const signal = AbortSignal.any([context.signal, traffic.signal]);
    const outcome = await use(
      { traffic, wrapper },
      { ...context, signal, cancelled: context.signal, onGroup },
    );
    return traffic.problem ? { kind: 'errored', problem: traffic.problem } : outcome;
  } finally {
    traffic.close();
  }
}
