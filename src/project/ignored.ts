import { spawnSync } from 'node:child_process';
import { homedir } from 'node:os';
import path from 'node:path';
import ignore from 'ignore';
import type { Ignore } from 'ignore';
import { readIfPresent, relativePath, statOf, upFrom, workTreeOf } from '../os/disk';

/** The ignore files in force in a folder, the deepest first. They are read here, since git may be absent or untrusted. */
export type IgnoreRules = readonly { folder: string; rules: Ignore }[];

/** The rules that `folder` inherits, short of its own ignore file. */
export function inheritedRules(folder: string): IgnoreRules {
  const top = workTreeOf(folder);
  if (!top) return [];
  const above = upFrom(folder).slice(1, upFrom(folder).indexOf(top) + 1);
  return above.reduceRight<IgnoreRules>(enterFolder, []);
}

export function enterFolder(inherited: IgnoreRules, folder: string): IgnoreRules {
  const own = rulesIn(folder, path.join(folder, '.gitignore'));
  if (!statOf(path.join(folder, '.git'))) return [...own, ...inherited];
  const personal = path.join(process.env.XDG_CONFIG_HOME ?? path.join(homedir(), '.config'), 'git', 'ignore');
  return [
    ...own,
    ...rulesIn(folder, path.join(folder, '.git', 'info', 'exclude')),
    ...rulesIn(folder, personal),
  ];
}

function rulesIn(folder: string, file: string): IgnoreRules {
  const text = statOf(file) && readIfPresent(file);
  return text ? [{ folder, rules: ignore({ ignorecase: false, allowRelativePaths: true }).add(text) }] : [];
}

/** Lets a walk into `folder` whatever ignores it: its user named it, or a deeper rule took it back. */
export function admitFolder(inForce: IgnoreRules, folder: string): IgnoreRules {
  return inForce.map((level) => {
    const name = relativePath(level.folder, folder);
    if (name === '' || !level.rules.ignores(`${name}/`)) return level;
    const steps = name.replace(/[\\*?[\]]/g, '\\$&').split('/');
    const admitted = steps.map((_, index) => `!/${steps.slice(0, index + 1).join('/')}/`);
    return {
      ...level,
      rules: ignore({ ignorecase: false, allowRelativePaths: true }).add(level.rules).add(admitted),
    };
  });
}

export function isIgnored(inForce: IgnoreRules, file: string, isFolder: boolean): boolean {
  for (const { folder, rules } of inForce) {
    const { ignored, unignored } = rules.test(relativePath(folder, file) + (isFolder ? '/' : ''));
    if (ignored || unignored) return ignored;
  }
  return false;
}

/** Git does not ignore what it tracks, whatever the patterns say. This starts git. */
export function trackedDespiteRules(folder: string): string[] {
  const listing = git(folder, 'ls-files', '-z', '--cached', '--ignored', '--exclude-standard');
  if (listing.status !== 0) return [];
  const names = listing.stdout.toString().split('\0').filter(Boolean);
  return names.map((name) => path.join(folder, name)).filter((file) => statOf(file)?.isFile());
}

export function git(cwd: string, ...args: string[]) {
  return gitWithInput(cwd, args);
}

/** With no file monitor, which is a command that a repository's config could name. */
export function gitWithInput(cwd: string, args: readonly string[], input?: string) {
  return spawnSync('git', ['-c', 'core.fsmonitor=false', ...args], { cwd, input, maxBuffer: Infinity });
}
