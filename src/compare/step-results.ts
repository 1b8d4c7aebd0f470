import { placeOfCommand, showsSteps, type Fixture } from '../model/fixture';
import { hunksByStep } from '../model/hunks';
import type { Judgement } from './judge';
import type { Result, StepResult, Verdict } from './result';

/** `times` has one for each step that was started. `divergences` are those of the judgement that `result` rests on. */
export function stepResults(
  fixture: Fixture,
  result: Result,
  { divergences, hunks }: Judgement,
  times: readonly number[],
): StepResult[] | undefined {
  if (!showsSteps(fixture)) return undefined;
  const changed = hunksByStep(hunks);
  const varying = hunksByStep(result.verdict === 'unstable' ? result.hunks : []);
  const ranges = fixture.steps.map((step) => placeOfCommand(fixture, step).range);
  const line = result.place?.path === result.path ? result.place.range.start.line : -1;
  const errored = result.verdict === 'errored' ? ranges.findLastIndex(({ start }) => start.line <= line) : -1;
  const verdictOf = (index: number): Verdict => {
    if (index === errored) return 'errored';
    if (divergences.has(index)) return 'diverged';
    if (index >= times.length || fixture.steps[index]?.skipped) return 'skipped';
    if (varying.has(index)) return 'unstable';
    return changed.has(index) ? 'changed' : 'passed';
  };
  return ranges.map((range, index) => ({
    verdict: verdictOf(index),
    range,
    durationMs: times[index] ?? 0,
    ...divergences.get(index),
  }));
}
