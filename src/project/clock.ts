import { remember } from '../base/remember';
import { errorAt, warningAt, type Problem } from '../base/source';
import { clockIn, DEFAULT_START_UNIX, LATEST_START_UNIX, spellInstant, type Clock } from '../model/clock';
import { givenIn, placeInMetadata, type Fixture } from '../model/fixture';
import { formatOf } from '../model/schema';
import { CONFIG_NAME } from './config';
import { placeholdersIn } from './placeholders';
import type { Project, Setting } from './project';

export const CLOCK_PLACEHOLDER = 'retake.clock';

/** Why a clock is not set under a harness. It follows a colon. */
export const NO_CLOCK_IN_HARNESS = `a harness runs the program, and Retake does not set its clock. Have the harness read "clock_start_unix" from the fixture, or set "harness": false in ${CONFIG_NAME}.`;

/** For a program that does not follow the clock that Retake sets. */
export const PASS_THE_TIME = `Give it the time in a variable or flag that it reads, as in "env": {"NOW": "\${${CLOCK_PLACEHOLDER}}"}, or mask the dates that it prints.`;

/** A transcript has no metadata of its own unless it was recorded, so the config's clock applies to it. */
export function clockOf({ metadata, transcript }: Fixture, { config }: Project): Clock | undefined {
  return clockIn({
    clock: metadata.clock ?? (transcript && config.clock),
    clock_start_unix: metadata.clock_start_unix,
  });
}

/** `fixture` with the clock that it runs under in its metadata, where the peers and the environment look for it. */
export function withClockInMetadata(fixture: Fixture, project: Project): Fixture {
  const clock = clockOf(fixture, project);
  if (!clock) return fixture;
  return {
    ...fixture,
    metadata: { ...fixture.metadata, clock: clock.mode, clock_start_unix: clock.startUnix },
  };
}

const namedInConfig = new WeakMap<Project, boolean>();

/** Whether the config, or the fixture, gives programs the instant as text. */
export function passesTheTime(project: Project, fixture?: Fixture): boolean {
  const namesIt = (value: unknown) => placeholdersIn(value).includes(CLOCK_PLACEHOLDER);
  return (
    remember(namedInConfig, project, () => namesIt(project.config)) ||
    (!!fixture && namesIt(givenIn(fixture)))
  );
}

/** The value of the placeholder. In format 1 it is plain text, unless the config asks for it. */
export function instantOf({ metadata }: Fixture, project: Project): string | undefined {
  return formatOf(metadata) >= 2 || passesTheTime(project)
    ? spellInstant(metadata.clock_start_unix ?? DEFAULT_START_UNIX)
    : undefined;
}

export function findClockProblems(fixture: Fixture, { project, driver }: Setting): Problem[] {
  const clock = clockOf(fixture, project);
  const warning = (message: string) => [warningAt(placeInMetadata(fixture, ['clock'], 'name'), message)];
  if (!driver.can.runsProgram) return clock ? warning(`"clock" has no effect: ${NO_CLOCK_IN_HARNESS}`) : [];
  if (formatOf(fixture.metadata) < 2 && fixture.metadataSpans.parts?.has('clock'))
    return warning('"clock" has no effect in format 1. Put "format": 2 in "metadata", or remove it.');
  if (!clock || spellInstant(clock.startUnix)) return [];
  const message = `"clock_start_unix" must be from 0 to ${LATEST_START_UNIX}. Give seconds since 1970, not milliseconds.`;
  return [errorAt(placeInMetadata(fixture, ['clock_start_unix']), message)];
}
