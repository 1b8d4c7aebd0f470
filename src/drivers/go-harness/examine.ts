import { startOf, type Place } from '../../base/source';
import { isAtLeast } from '../../base/versions';
import { relativePath } from '../../os/disk';
import { placeInConfig, type Project } from '../../project/project';
import type { Doctor } from '../driver';
import { toolCommand } from '../tool';
import type { GoHarness } from './detect';

const OLDEST_GO = '1.20';

export async function examine(project: Project, used: readonly GoHarness[], doctor: Doctor): Promise<void> {
  const { root, config } = project;
  for (const { test, folder } of used) {
    doctor.fact('Go harness', `${test} in ${relativePath(root, folder) || '.'}`);
    await checkGo(folder, startOf(folder), doctor);
  }
  if (used.length === 0 && config.harness && config.harness.go)
    await checkGo(root, placeInConfig(project, ['harness']) ?? startOf(root), doctor);
}

async function checkGo(folder: string, place: Place, doctor: Doctor): Promise<void> {
  const remedy = `The Go harness needs it: install Go ${OLDEST_GO} or later, and put it on PATH.`;
  const go = toolCommand(['go'], folder, {}, remedy);
  if (typeof go === 'string') doctor.error(place, go);
  const version = typeof go === 'string' ? undefined : await doctor.checkToolchain(go, place);
  if (version !== undefined && !isAtLeast(version, OLDEST_GO))
    doctor.error(place, `Go ${version} is too old for a Go harness. Install Go ${OLDEST_GO} or later.`);
}
