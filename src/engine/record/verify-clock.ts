import path from 'node:path';
import { commandLine } from '../../base/display';
import type { Result } from '../../compare/result';
import { holdsToday } from '../../compare/today';
import { describeOwnTimekeeper } from '../../drivers/prepare/clock';
import { readEdited, withSettings } from '../../formats/formats';
import { nowUnix } from '../../model/clock';
import type { Fixture } from '../../model/fixture';
import { recordedRun } from '../../model/run';
import { clockOf, PASS_THE_TIME } from '../../project/clock';
import type { Setting } from '../../project/project';
import { guardFor, rulesFor } from '../../project/rules';
import { blessFixture } from '../bless/edit';
import { rewriteTo, type Rewrite, type WriteOutcome } from '../write';
import { agrees, type Person } from './person';

/** A fixture, and its latest replay. */
export interface Verified {
  fixture: Fixture;
  result: Result;
}

export interface Verifier {
  person: Person;
  /** Replays a fixture once, which need not be saved. */
  replay(fixture: Fixture): Promise<Result | undefined>;
  write(rewrite: Rewrite): Promise<WriteOutcome>;
}

const LINES_SHOWN = 10;
/** Far enough to change the day, the month and the year. */
const OTHER_DAY_S = 400 * 24 * 60 * 60;

const STAYS = `Today's date stays in the output when the clock is set to another day. If it comes from an argument, a file or a recorded response, all is well. Otherwise a program goes by the real time, and the fixture will fail tomorrow. ${PASS_THE_TIME}`;

/** Where a fresh recording holds today's date, sees to it that the fixture passes tomorrow, or says why it may not. */
export async function verifyClock(given: Verified, setting: Setting, verifier: Verifier): Promise<Verified> {
  const [{ fixture, result }, { person }] = [given, verifier];
  const { masks } = rulesFor(fixture, setting);
  if (!setting.driver.can.runsProgram || fixture.metadata.clock === 'real') return given;
  if (!holdsToday(recordedRun(fixture), masks)) return given;

  const clock = clockOf(fixture, setting.project);
  const startUnix = clock?.startUnix ?? fixture.metadata.clock_start_unix ?? nowUnix();
  const frozenAt = (clock_start_unix: number) => withSettings(fixture, { clock_start_unix, clock: 'frozen' });
  /** A replay today cannot show whether the date follows the clock. */
  const replayOnOtherDay = async () => {
    const moved = frozenAt(startUnix - OTHER_DAY_S);
    const other = typeof moved === 'string' ? undefined : await verifier.replay(moved);
    const stays = holdsToday(other?.evidence?.actual ?? [], masks);
    if (stays) person.say(STAYS);
    return { other, stays };
  };
  if (clock) {
    await replayOnOtherDay();
    return given;
  }

  person.say("The output holds today's date. If that comes from the clock, the fixture will fail tomorrow.");
  const unreached =
    result.executable && describeOwnTimekeeper(path.basename(result.executable), result.executable);
  if (unreached) {
    person.say(unreached);
    return given;
  }
  const again = commandLine([
    'retake',
    'record',
    '--again',
    '--clock',
    'frozen',
    person.nameOf(fixture.source.path),
  ]);
  const advise = () => {
    person.say(`To give every replay the time of the recording, run: ${again}`);
    return given;
  };
  const frozen = frozenAt(startUnix);
  const question = 'Freeze the clock at the time of the recording? That replays it again.';
  if (typeof frozen === 'string' || !result.evidence || result.verdict === 'diverged') return advise();
  if (!(await agrees(person, question, true))) return advise();

  const { other, stays } = await replayOnOtherDay();
  if (stays && other?.verdict === 'passed') {
    for (const { message } of other.warnings ?? []) person.say(`Warning, of the replay: ${message}`);
    return given;
  }
  const settled = await settle(frozen, setting, verifier);
  if (!settled) {
    person.say('The recording does not hold under a frozen clock, so it was left as it is.');
    return advise();
  }
  const outcome = await verifier.write(rewriteTo(fixture.source, settled.fixture.source));
  person.say(outcome.kind === 'written' ? 'The clock is frozen.' : `Not written: ${outcome.reason}`);
  return outcome.kind === 'written' ? settled : given;
}

/** The recording ran on the real clock, so the times that it printed give way to those of the frozen one. */
async function settle(frozen: Fixture, setting: Setting, verifier: Verifier): Promise<Verified | undefined> {
  const result = await verifier.replay(frozen);
  if (result?.verdict === 'passed') return { fixture: frozen, result };
  if (result?.verdict !== 'changed' || !result.evidence) return undefined;
  const { actual, rules } = result.evidence;
  const blessing = blessFixture(frozen, actual, rules, guardFor(setting.project));
  const fixture = blessing.kind === 'edited' ? readEdited(blessing.source) : undefined;
  if (typeof fixture !== 'object') return undefined;
  verifier.person.say('Under the frozen clock it prints:');
  for (const line of result.hunks.flatMap(({ added }) => added).slice(0, LINES_SHOWN))
    verifier.person.say(`  ${line.trimEnd()}`);
  const last = await verifier.replay(fixture);
  return last?.verdict === 'passed' || last?.verdict === 'changed' ? { fixture, result: last } : undefined;
}
