import type { Parsed } from '../base/source';
import type { Metadata } from '../model/schema';
import type { DriverChoice, Project, Setting } from '../project/project';
import { browser } from './browser/driver';
import { commandHarness } from './command-harness/driver';
import { desktop } from './desktop/driver';
import type { Driver } from './driver';
import { goHarness } from './go-harness/driver';
import { pipes } from './pipes/driver';
import { shell } from './shell/driver';
import { terminal } from './terminal/driver';

export const DRIVERS: readonly Driver[] = [
  pipes,
  terminal,
  browser,
  desktop,
  shell,
  commandHarness,
  goHarness,
];

/** For the fixtures that no driver claims: Retake starts the program itself. */
export const DEFAULT_DRIVER: DriverChoice = {
  name: pipes.name,
  can: { runsProgram: true, takesAdditions: true, explainsRequests: true, ownsProgram: false },
  options: undefined,
};

export function chooseDriver(project: Project, file: string): Parsed<DriverChoice> {
  for (const driver of DRIVERS) {
    const claim = driver.claim?.(project, file);
    if (claim) return claim.ok ? { ok: true, value: { ...claim.value, name: driver.name } } : claim;
  }
  return { ok: true, value: DEFAULT_DRIVER };
}

/** The setting's driver, unless a fixture's `metadata` marks it as another's. */
export function driverOf({ driver }: Setting, metadata: Metadata = {}): Driver {
  const found =
    DRIVERS.find(({ marker }) => marker && metadata[marker.key]) ??
    DRIVERS.find(({ name }) => name === driver.name);
  if (!found) throw new Error(`there is no driver "${driver.name}"`);
  return found;
}
