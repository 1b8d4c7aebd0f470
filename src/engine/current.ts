import { judge } from '../compare/judge';
import { judgedResult, unstableResult, type Evidence, type Result } from '../compare/result';
import { stepResults } from '../compare/step-results';
import { loadFixture } from '../drivers/check';
import { placeOfCommand, stepAt, type Fixture } from '../model/fixture';
import { inputsDigest } from '../model/inputs';
import { settingKey, type Setting } from '../project/project';
import type { Projects } from '../project/projects';

export type Currency = { stale: false; fixture: Fixture; setting: Setting } | { stale: true; why: string };

/** The fixture as it stands now, provided that its inputs and config are those of the replay. */
export function currentFixture(path: string, evidence: Evidence, projects: Projects): Currency {
  const setting = projects.settingOf(path);
  if (!setting.ok || settingKey(setting.value) !== evidence.settingKey)
    return { stale: true, why: 'its config changed' };
  const fixture = loadFixture(projects.read(path), setting.value);
  if (!fixture.ok) return { stale: true, why: 'it became unreadable or invalid' };
  if (inputsDigest(fixture.value) !== evidence.inputsDigest)
    return { stale: true, why: 'its inputs changed' };
  return { stale: false, fixture: fixture.value, setting: setting.value };
}

/**
 * A result brought up to date with edits to the expected text. An edit cannot make an `unstable` or
 * `diverged` result blessable, since no second replay confirmed its text.
 */
export function refreshResult(result: Result, evidence: Evidence, fixture: Fixture): Result {
  if (result.verdict === 'unstable') {
    const { place, hunks } = unstableResult(fixture, result.hunks, '');
    const steps = result.steps?.map((step, index) => ({
      ...step,
      range: placeOfCommand(stepAt(fixture, index)).range,
    }));
    return { ...result, place: place ?? result.place, hunks, steps };
  }
  const judgement = judge(fixture, evidence.actual, evidence.rules);
  const fresh = judgedResult(fixture, judgement);
  const steps = stepResults(
    fixture,
    fresh,
    judgement,
    evidence.actual.map((_, index) => result.steps?.[index]?.durationMs ?? 0),
  );
  if (result.verdict === 'diverged')
    return {
      ...result,
      steps,
      hunks: fresh.hunks,
      place: fresh.reason === result.reason ? fresh.place : result.place,
    };
  return {
    ...result,
    steps,
    verdict: fresh.verdict,
    reason: fresh.reason,
    place: fresh.place,
    hunks: fresh.hunks,
  };
}
