import {
  describeLack,
  describeOwnTimekeeper,
  findUnsetClocks,
  isMendable,
  nativeProgramOf,
} from '../../drivers/prepare/clock';
import { resolveCommand } from '../../drivers/prepare/prepare';
import { clockIn } from '../../model/clock';
import { firstStep, type Fixture } from '../../model/fixture';
import { clockLibrary } from '../../os/clock/library';
import { clockOf, NO_CLOCK_IN_HARNESS, passesTheTime } from '../../project/clock';
import type { DriverChoice } from '../../project/project';
import type { Examination } from './examination';
import { configPlace } from './findings';
import { imaginedRun } from './programs';

/** For a project that sets the clock: whether that reaches its programs. It compiles the library if need be. */
export async function checkClock(
  started: readonly Fixture[],
  drivers: readonly DriverChoice[],
  examination: Examination,
): Promise<void> {
  const { project, findings } = examination;
  const fixtures = started.filter((fixture) => clockOf(fixture, project));
  const isDefault = clockIn(project.config) !== undefined;
  if (!isDefault && fixtures.length === 0) return;
  const place = configPlace(project, 'clock');
  if (isDefault && drivers.some(({ can }) => !can.runsProgram))
    findings.warning(place, `"clock" has no effect on some fixtures: ${NO_CLOCK_IN_HARNESS}`);

  const library = await clockLibrary();
  findings.fact('clock', 'file' in library ? library.file : 'set for Node only');
  for (const fixture of fixtures) {
    const run = imaginedRun(fixture.metadata, firstStep(fixture), examination);
    const resolve = (args: readonly string[]) => resolveCommand(args, run);
    for (const problem of findUnsetClocks(fixture, library, { ...run, resolve }))
      findings.warning(problem, problem.message);
  }

  // What the next recording will meet.
  if (!isDefault || (passesTheTime(project) && !isMendable(library))) return;
  if ('lack' in library) findings.warning(place, describeLack('programs other than Node', library));
  const bare = imaginedRun({}, {}, examination);
  for (const name of Object.keys(project.config.programs ?? {})) {
    const file = nativeProgramOf(resolveCommand([name], bare));
    const message = file && describeOwnTimekeeper(name, file);
    if (message) findings.warning(configPlace(project, 'programs', name), message);
  }
}
