import { randomBytes } from 'node:crypto';
import { accessSync, constants, mkdirSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { describeSystemError, readIfPresent, realPathOf, statOf } from '../../os/disk';
import { CONFIG_NAME } from '../../project/config';
import { fixtureTest } from '../../project/discover';
import type { Projects } from '../../project/projects';

/** It is not parsed, so that a fixture is known for one even in the middle of a merge. */
const FIXTURE_KEY = /(?<!\\)"metadata"\s*:\s*[{/]/;

/** Why an export or a report about `fixtures` may not be written to `file`. */
export function findObjection(
  file: string,
  fixtures: readonly string[],
  projects: Projects,
): string | undefined {
  const stats = statOf(file);
  if (stats?.isDirectory()) return 'it is a folder. Name a file.';
  // Such as /dev/stdout, which holds nothing to lose.
  if (stats && !stats.isFile()) return undefined;
  const real = stats ? realPathOf(file) : path.join(realPathOf(path.dirname(file)), path.basename(file));
  const hasFixtureName = [file, real].some(fixtureTest(projects));
  const holdsFixture = stats && FIXTURE_KEY.test(readIfPresent(file) ?? '');
  const isFile = (other: string | undefined) => {
    const known = stats && other !== undefined ? statOf(other) : undefined;
    return known !== undefined && known.ino === stats?.ino && known.dev === stats.dev;
  };
  if (holdsFixture || (stats && hasFixtureName) || fixtures.some(isFile))
    return 'it is a fixture, and an export or a report never replaces one. Name another file.';
  if (hasFixtureName) return 'a file of that name would be taken for a fixture. Name another.';
  const configs = new Set([file, ...fixtures].map((each) => projects.configAbove(path.dirname(each))));
  if ([file, real].some((name) => path.basename(name) === CONFIG_NAME) || [...configs].some(isFile))
    return 'that is the name of the config. Name another file.';
  return undefined;
}

/** Whole or not at all. Returns why not. */
export function writeExport(file: string, content: string | Buffer): string | undefined {
  const real = realPathOf(file);
  const temp = path.join(path.dirname(real), `.retake-${process.pid}-${randomBytes(4).toString('hex')}.tmp`);
  try {
    const old = statOf(real);
    if (old && !old.isFile()) return 'it is not a regular file. Leave out "-o" to write to stdout.';
    // A rename would replace a read-only file without complaint.
    if (old) accessSync(real, constants.R_OK | constants.W_OK);
    mkdirSync(path.dirname(real), { recursive: true });
    writeFileSync(temp, content, { flag: 'wx', mode: old?.mode });
    renameSync(temp, real);
    return undefined;
  } catch (error) {
    if (statOf(temp)) rmSync(temp);
    return `${describeSystemError(error)}. Fix that, or name another file.`;
  }
}
