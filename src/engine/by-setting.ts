import { remember } from '../base/remember';
import type { Problem } from '../base/source';
import type { Setting } from '../project/project';
import type { Projects } from '../project/projects';

/** The fixtures that each setting governs. One whose config is faulty goes to `onFault` instead. */
export function groupBySetting(
  fixtures: Iterable<string>,
  projects: Projects,
  onFault?: (fixture: string, fault: Problem) => void,
): Map<Setting, string[]> {
  const groups = new Map<Setting, string[]>();
  for (const fixture of fixtures) {
    const setting = projects.settingOf(fixture);
    if (setting.ok) remember(groups, setting.value, () => []).push(fixture);
    else onFault?.(fixture, setting.problems[0]);
  }
  return groups;
}
