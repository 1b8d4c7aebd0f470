import { withSettings } from '../../formats/formats';
import { clockIn, nowUnix, spellInstant, type ClockMode } from '../../model/clock';
import type { Fixture } from '../../model/fixture';
import { trafficOf } from '../../model/traffic';
import { clockOf, NO_CLOCK_IN_HARNESS } from '../../project/clock';
import type { Project, Setting } from '../../project/project';
import { hasPeers } from '../../project/proxy-config';

/* Which clock a recording runs under. It is put in the fixture first, so that the replays get the same. */

/** Servers commonly allow a signed request this much. */
const ALLOWED_SKEW_S = 300;

const REFUSAL = `--clock cannot be used here: ${NO_CLOCK_IN_HARNESS}`;

/** For a new fixture, the mode that was asked for or else the config's, from now. A further step joins the clock of those before it. */
export function withClockOfDraft(
  draft: Fixture,
  isNew: boolean,
  asked: ClockMode | undefined,
  { project, driver }: Setting,
  say?: (remark: string) => void,
): Fixture | string {
  const clock = asked ?? (isNew ? project.config.clock : undefined);
  if (clock === undefined) return draft;
  if (!driver.can.runsProgram) {
    if (!clockIn({ clock })) return draft;
    if (asked) return REFUSAL;
    say?.(`The config's "clock" has no effect here: ${NO_CLOCK_IN_HARNESS}`);
    return draft;
  }
  return withSettings(draft, { clock_start_unix: isNew ? nowUnix() : startOf(draft, project), clock });
}

/** A live server checks the time, so a run that may call one moves the clock to the present. Any other keeps its instant. */
export function withClockOfRenewal(
  fixture: Fixture,
  asked: ClockMode | undefined,
  setting: Setting,
): Fixture | string {
  const { project, driver } = setting;
  if (!driver.can.runsProgram) return clockIn({ clock: asked }) ? REFUSAL : fixture;
  const clock = asked ?? clockOf(fixture, project)?.mode;
  const moves = clockIn({ clock }) !== undefined && mayCallServer(fixture, setting);
  if (!asked && !moves) return fixture;
  return withSettings(fixture, { clock_start_unix: moves ? nowUnix() : startOf(fixture, project), clock });
}

/** For a step that is added, and so cannot have a time of its own. */
export function describeSkew(draft: Fixture, setting: Setting): string | undefined {
  const clock = clockOf(draft, setting.project);
  if (!clock || !mayCallServer(draft, setting) || Math.abs(clock.startUnix - nowUnix()) < ALLOWED_SKEW_S)
    return undefined;
  return `The new step runs at the fixture's time, ${spellInstant(clock.startUnix) ?? ''}. If a server refuses it for that, first record the fixture again, which moves its clock to now.`;
}

function startOf(fixture: Fixture, project: Project): number {
  return fixture.metadata.clock_start_unix ?? clockOf(fixture, project)?.startUnix ?? nowUnix();
}

function mayCallServer(fixture: Fixture, { project: { config } }: Setting): boolean {
  return trafficOf(fixture).length > 0 || hasPeers(fixture, config);
}
