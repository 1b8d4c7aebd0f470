import { excerpt } from '../base/display';
import { errorAt, isError, unless, warningAt } from '../base/source';
import type { Parsed, Problem, Source } from '../base/source';
import { findSlowMasks } from '../compare/masked-ranges';
import { formatFor, readFixture } from '../formats/formats';
import { eventsIn, placeInMetadata, placeOfCommand, placeOfEvent } from '../model/fixture';
import type { Fixture, FixtureEvent } from '../model/fixture';
import { PROTOCOLS } from '../model/traffic';
import { CONFIG_NAME } from './config';
import { goHarnessProblems } from './go-fit';
import { explainIgnoredKey } from './ignored-keys';
import { findUnknownPeer, findUnservedTraffic } from './peer-fit';
import { placeInConfig } from './project';
import type { Project, Runner, Setting } from './project';
import { placeOfMask, rulesFor } from './rules';

const EVERY_RUNNER = ['stdout', 'stderr', 'stdin', 'signal', 'exit'];

const REPLAYABLE: Record<Runner['kind'], readonly string[]> = {
  process: [...EVERY_RUNNER, 'file', 'screen', 'resize', 'wait', ...PROTOCOLS],
  command: [...EVERY_RUNNER, 'file', ...PROTOCOLS],
  go: [...EVERY_RUNNER, 'grpc'],
};

export const NO_TERMINAL_IN_HARNESS = `a harness replays no terminal sessions. Keep them in a folder whose ${CONFIG_NAME} has "harness": false.`;

/** A fixture that is valid, also for its runner. */
export function loadFixture(source: Parsed<Source>, setting: Setting): Parsed<Fixture> {
  const fixture = readFixture(source);
  return fixture.ok ? unless(runnerProblems(fixture.value, setting).filter(isError), fixture.value) : fixture;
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
    ...runnerProblems(fixture, setting),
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

function runnerProblems(fixture: Fixture, { project, runner }: Setting): Problem[] {
  if (runner.kind === 'go') return goHarnessProblems(fixture, project);
  if (!fixture.metadata.outputs || (project.config.cwd?.startsWith('${retake.work}') ?? true)) return [];
  const message =
    '"outputs" looks only in ${retake.work}, and the config\'s "cwd" is elsewhere. Have the program write there.';
  return [warningAt(placeInMetadata(fixture, ['outputs'], 'name'), message)];
}

/** What this build cannot replay in a valid fixture. To pass over it would be a wrong pass. */
export function findObstacle(fixture: Fixture, { project, runner }: Setting): Problem | undefined {
  if (fixture.metadata.terminal && runner.kind !== 'process')
    return errorAt(placeInMetadata(fixture, ['terminal'], 'name'), NO_TERMINAL_IN_HARNESS);
  const kindOf = (event: FixtureEvent) => (event.kind === 'other' ? event.name : event.kind);
  const event = eventsIn(fixture).find((candidate) => !REPLAYABLE[runner.kind].includes(kindOf(candidate)));
  if (event) {
    return errorAt(
      placeOfEvent(fixture, event),
      `"${excerpt(kindOf(event))}" events cannot be replayed with this runner. Correct the kind, or update Retake.`,
    );
  }
  if (runner.kind === 'process')
    return findUnservedTraffic(fixture, project) ?? findLaunchObstacle(fixture, project);
  if (project.config.network !== 'isolated') return undefined;
  return errorAt(
    placeInConfig(project, ['network']) ?? placeOfCommand(fixture),
    `a harness runs with your own network. Remove "network", or set "harness": false in ${CONFIG_NAME}.`,
  );
}

/** What keeps this build from starting the fixture's program as it was recorded. */
export function findLaunchObstacle(fixture: Fixture, project: Project): Problem | undefined {
  return findUnknownPeer(fixture, project);
}
