import path from 'node:path';
import { isWithin, relativePath } from './disk';
import { globMatcher } from './globs';
import { moduleOf } from './go-detect';
import { inheritedRules, isIgnored } from './ignored';
import type { Setting } from './project';
import { remember } from './remember';

const GO_SOURCE = /(?:\.go|[\\/]go\.(?:mod|sum|work))$/;

const testsBySetting = new WeakMap<Setting, (file: string) => boolean>();

/** Whether a change to `file` calls for a rebuild and a rerun of the setting's fixtures. */
export function isWatched(setting: Setting, file: string): boolean {
  return remember(testsBySetting, setting, () => watchTest(setting))(file);
}

/** The folders that hold all that `isWatched` can say yes to. */
export function watchedFolders({ project, runner }: Setting): string[] {
  return [...new Set([project.root, ...(runner.kind === 'go' ? [moduleOf(runner.harness)] : [])])];
}

function watchTest({ project, runner }: Setting): (file: string) => boolean {
  const matches = globMatcher(project.config.watch ?? [], { dot: true });
  const module = runner.kind === 'go' ? moduleOf(runner.harness) : undefined;
  return (file) => {
    if (file === project.configSource?.path) return true;
    const named =
      (module !== undefined && isWithin(module, file) && GO_SOURCE.test(file)) ||
      (isWithin(project.root, file) && matches(relativePath(project.root, file)));
    // What git ignores is usually what the build writes, and would start the next build.
    return named && !file.split(path.sep).includes('.git') && !isIgnored(inheritedRules(file), file, false);
  };
}
