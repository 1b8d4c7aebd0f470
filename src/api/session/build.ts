import { remember } from '../../base/remember';
import { builder, type Build } from '../../engine/builds';
import { withPool } from '../../engine/pool';
import type { Setting } from '../../project/project';

const shared = new Map<string, { build: Promise<Build>; cancel: AbortController; users: number }>();

/**
 * Sessions that overlap share one build. A later one builds again, since the code may have changed, as under a test
 * runner that watches. `release` is to be called once the program has ended, and ends a build that nobody waits for.
 */
export function shareBuild(setting: Setting): { outcome: Promise<Build>; release(): Promise<void> } {
  const { project } = setting;
  const key = JSON.stringify([project.root, project.config.build]);
  const share = remember(shared, key, () => {
    const cancel = new AbortController();
    const build = withPool(1, (pool) => builder(pool, { signal: cancel.signal }, 'record')(setting));
    return { build, cancel, users: 0 };
  });
  share.users++;
  return {
    outcome: share.build,
    async release() {
      if (--share.users > 0) return;
      shared.delete(key);
      share.cancel.abort();
      await share.build;
    },
  };
}
