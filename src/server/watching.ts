import { randomUUID } from 'node:crypto';
import type { Setting } from '../project/project';
import { remember } from '../project/remember';
import { isWatched } from '../project/watched';
import type { Context } from './context';
import type { Echoes } from './echoes';

/** Saving several files, or switching branches, is one change. */
const SETTLE_MS = 200;

/** Returns what to call with each file that changes on disk. It outdates results, and says which fixtures are due a replay. */
export function watchSources(
  { workspace, results, channel }: Context,
  echoes: Echoes,
): (file: string) => void {
  const changed = new Set<string>();
  let timer: NodeJS.Timeout | undefined;

  const settle = () => {
    const files = [...changed];
    changed.clear();
    timer = undefined;
    workspace.settle();
    const bySetting = new Map<Setting, string[]>();
    for (const fixture of workspace.discovery.fixtures) {
      const setting = workspace.projects.settingOf(fixture);
      if (setting.ok) remember(bySetting, setting.value, () => []).push(fixture);
    }
    const due = new Set(files.filter((file) => workspace.isFixture(file)));
    // A fixture is no source of its neighbours, even where a glob takes it in.
    const settings = [...bySetting.keys()];
    const sources = files.filter((file) => !due.has(file) && settings.some((each) => isWatched(each, file)));
    const reruns = sources.length > 0 && echoes.callForRun(sources);
    for (const [setting, fixtures] of bySetting) {
      if (!sources.some((file) => isWatched(setting, file))) continue;
      results.noteBuild(setting, randomUUID());
      if (reruns) for (const fixture of fixtures) due.add(fixture);
    }
    const failed = (path: string) =>
      Number(!['passed', 'skipped', undefined].includes(results.get(path)?.replayed.verdict));
    if (due.size > 0) channel.tell('retake/due', { paths: [...due].sort((a, b) => failed(b) - failed(a)) });
  };

  return (file) => {
    changed.add(file);
    timer ??= setTimeout(settle, SETTLE_MS);
  };
}
