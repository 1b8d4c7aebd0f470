import { remember } from '../../base/remember';
import { builder, type Build } from '../../engine/builds';
import { withPool } from '../../engine/pool';
import type { Setting } from '../../project/project';

const shared = new Map<string, { build: Promise<Build>; users: number }>();

/**
 * Sessions that overlap share one build. A later one builds again, since the code may have changed, as under a test
 * runner that watches. `release` is to be called once the program has ended.
 */
export function shareBuild(setting: Setting): { outcome: Promise<Build>; release(): void } {
  const { project } = setting;
  const key = JSON.stringify([project.root, project.config.build]);
  const share = remember(shared, key, () => ({
    build: withPool(1, (pool) => builder(pool, { signal: new AbortController().signal }, 'record')(setting)),
    users: 0,
  }));
  share.users++;
  return {
    outcome: share.build,
    release() {
      if (--share.users === 0) shared.delete(key);
    },
  };
}
