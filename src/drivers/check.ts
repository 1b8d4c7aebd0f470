import { excerpt } from '../base/display';
import { errorAt, isError, unless, warningAt, type Parsed, type Problem, type Source } from '../base/source';
import { findSlowMasks } from '../compare/masked-ranges';
import { formatFor, readFixture } from '../formats/formats';
import { eventsIn, placeInMetadata, placeOfCommand, placeOfEvent, type Fixture } from '../model/fixture';
import { flowData } from '../model/flow-schema';
import { kindNameOf } from '../model/inputs';
import type { Metadata } from '../model/schema';
import { findClockProblems } from '../project/clock';
import { CONFIG_NAME } from '../project/config';
import { explainIgnoredKey } from '../project/ignored-keys';
import { findUnknownPeer, findUnservedTraffic } from '../project/peer-fit';
import { placeInConfig, type Setting } from '../project/project';
import { placeOfMask, rulesFor } from '../project/rules';
import { driverOf } from './drivers';
import { findIgnoredPlatforms } from './platform-fit';

const ALWAYS_REPLAYED = ['stdout', 'stderr', 'stdin', 'signal', 'exit'];

/** A fixture that is valid, also for its driver. */
export function loadFixture(source: Parsed<Source>, setting: Setting): Parsed<Fixture> {
  const fixture = readFixture(source);
  return fixture.ok ? unless(driverProblems(fixture.value, setting).filter(isError), fixture.value) : fixture;
}

/** Everything that can be said of a fixture without running it. */
export function checkFixture(source: Parsed<Source>, setting: Parsed<Setting>): Problem[] {
  const fixture = readFixture(source);
  if (!setting.ok) return [...setting.problems, ...(fixture.ok ? [] : fixture.problems)];
  if (!fixture.ok) return fixture.problems;
  const obstacle = findObstacle(fixture.value, setting.value);
  return [
    ...findProblems(fixture.value, setting.value),
    ...slowMaskWarnings(fixture.value, setting.value),
    // The file itself is valid, so this is an error only for a run.
    ...(obstacle ? [{ ...obstacle, severity: 'warning' as const }] : []),
  ];
}

/** Those of a fixture that parses. A run shows the warnings too, since a misspelt rule is a check that is not made. */
export function findProblems(fixture: Fixture, setting: Setting): Problem[] {
  return [
    ...driverProblems(fixture, setting),
    ...findIgnoredPlatforms(fixture, setting),
    ...formatFor(fixture.source).warningsOf(fixture, (key) => explainIgnoredKey(key, setting)),
  ];
}

/** Not errors, since a replay allows far more time than a check. */
function slowMaskWarnings(fixture: Fixture, setting: Setting): Problem[] {
  const message =
    'this mask takes too long on recorded text. Simplify its pattern: nested repeats such as (a+)+ can run without end.';
  return findSlowMasks(fixture, rulesFor(fixture, setting).masks).map((mask) =>
    warningAt(placeOfMask(fixture, setting, mask), message),
  );
}

function driverProblems(fixture: Fixture, setting: Setting): Problem[] {
  const { project } = setting;
  const own = driverOf(setting).findProblems?.(fixture, project);
  if (own) return own;
  const ofClock = findClockProblems(fixture, setting);
  if (!fixture.metadata.outputs || (project.config.cwd?.startsWith('${retake.work}') ?? true)) return ofClock;
  const message =
    '"outputs" looks only in ${retake.work}, and the config\'s "cwd" is elsewhere. Have the program write there.';
  return [...ofClock, warningAt(placeInMetadata(fixture, ['outputs'], 'name'), message)];
}

/** What this build cannot replay in a valid fixture. To pass over it would be a wrong pass. */
export function findObstacle(fixture: Fixture, setting: Setting): Problem | undefined {
  const { project } = setting;
  const refusal = findHarnessRefusal(fixture.metadata, setting);
  if (refusal) return errorAt(placeInMetadata(fixture, [refusal.key], 'name'), refusal.message);
  const ofSteps = findUnrunnableSteps(fixture, setting);
  if (ofSteps) return ofSteps;
  const replayed = [...ALWAYS_REPLAYED, ...driverOf(setting, fixture.metadata).eventKinds];
  const event = eventsIn(fixture).find((candidate) => !replayed.includes(kindNameOf(candidate)));
  if (event) {
    const remedy = Object.hasOwn(flowData, kindNameOf(event))
      ? 'If this is a flow, put "format": 2 in "metadata".'
      : 'Correct the kind, or update Retake.';
    return errorAt(
      placeOfEvent(fixture, event),
      `"${excerpt(kindNameOf(event))}" events cannot be replayed with this runner. ${remedy}`,
    );
  }
  if (setting.driver.can.runsProgram)
    return findUnservedTraffic(fixture, project) ?? findUnknownPeer(fixture, project);
  if (project.config.network !== 'isolated') return undefined;
  return errorAt(
    placeInConfig(project, ['network']) ?? placeOfCommand(fixture),
    `a harness runs with your own network. Remove "network", or set "harness": false in ${CONFIG_NAME}.`,
  );
}

export const NO_STEPS_IN_HARNESS = `a harness replays no fixture of several steps. Keep those in a folder whose ${CONFIG_NAME} has "harness": false.`;

/** Format 1 takes a `run` event for one of an unknown kind, and a harness runs one command. */
export function findUnrunnableSteps(fixture: Fixture, { driver }: Setting): Problem | undefined {
  const event = eventsIn(fixture).find((candidate) => kindNameOf(candidate) === 'run');
  if (!event || (driver.can.runsProgram && event.kind === 'run')) return undefined;
  return errorAt(
    placeOfEvent(fixture, event),
    driver.can.runsProgram
      ? 'a fixture of several steps needs format 2. Put "format": 2 in "metadata".'
      : NO_STEPS_IN_HARNESS,
  );
}

/** A harness cannot take a fixture that `key` marks as another driver's. */
export function findHarnessRefusal(
  metadata: Metadata,
  setting: Setting,
): { key: string; message: string } | undefined {
  const marker = metadata.proxy
    ? { key: 'proxy', fixtures: 'fixtures behind the proxy' }
    : driverOf(setting, metadata).marker;
  if (!marker || setting.driver.can.runsProgram) return undefined;
  const message = `a harness replays no ${marker.fixtures}. Keep them in a folder whose ${CONFIG_NAME} has "harness": false.`;
  return { key: marker.key, message };
}
