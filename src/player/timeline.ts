import path from 'node:path';
import { visible } from '../base/display';
import { fitRun } from '../compare/judge';
import type { Evidence, Result } from '../compare/result';
import { recordedExit } from '../model/exit';
import { eachStep, stepAt, type Fixture } from '../model/fixture';
import { isFlow } from '../model/flow';
import { runWith } from '../model/run';
import { terminalSize, terminalWidths } from '../model/terminal';
import { mayContinue } from '../model/terminal-screens';
import type { SecretValues } from '../secrets/redactor';
import { hidden } from '../secrets/shown';
import { actionsOf, callsOf, commandOf, shownExit } from './actions';
import { differenceActions, exactHunks } from './differences';
import { atReplayedTimes } from './flow/replayed-times';
import { pageFrames, reachedViews, withFlow } from './flow/timeline';
import { pipeFrames, recordedScreens, replayedScreens, terminalFrames } from './frames';
import { keyFramesOf } from './key-frames';
import type { Comparison, Timeline } from './model';
import { sidesOf } from './printed';
import { idlePeriods, timedEventsOf } from './timed-events';

type Failure = Result & { verdict: Comparison['verdict']; evidence: Evidence };

/** A fixture ready to play. A `result` that failed with output to show adds the comparison. */
export function timelineOf(fixture: Fixture, secrets: SecretValues, result?: Result): Timeline {
  const { metadata } = fixture;
  const failure = failureOf(result);
  const recorded = timedEventsOf(fixture);
  const steps = result?.artifacts ? atReplayedTimes(recorded, result.artifacts) : recorded;
  const views = isFlow(fixture) && reachedViews(steps, result);
  const hunks = failure ? exactHunks(fixture, failure.evidence) : [];
  const first = failure?.evidence.second && fitRun(fixture, failure.evidence.actual, failure.evidence.rules);
  const { left, right, seenAt } = sidesOf(fixture, steps, secrets, hunks, first);

  const commandOfStep = (step: Fixture) => commandOf(step, secrets);
  const command = commandOfStep(fixture);
  const size = terminalSize(metadata);
  const frames = size
    ? terminalFrames(size, steps, recordedScreens(left), mayContinue(fixture))
    : views
      ? pageFrames(views, left)
      : pipeFrames(commandOfStep, steps, left);
  const compare = ({ verdict, reason, evidence }: Failure): Comparison => {
    const run = evidence.second ?? evidence.actual;
    const actual = run.at(-1) ?? runWith({});
    const reached = new Set(eachStep(fixture).slice(0, run.length));
    return {
      verdict,
      reason: visible(hidden(reason, secrets)),
      frames: size
        ? terminalFrames(
            size,
            steps,
            replayedScreens(right, steps, run, secrets, terminalWidths(fixture)),
            mayContinue(fixture),
          )
        : views
          ? pageFrames(views, right)
          : pipeFrames(
              commandOfStep,
              steps.filter(({ step }) => reached.has(step)),
              right,
            ),
      exit:
        actual.inputMismatch?.ended === false ? { label: 'stopped', failed: true } : shownExit(actual.exit),
    };
  };
  const differences = failure ? differenceActions(failure, steps, seenAt, secrets) : [];
  const timeline: Timeline = {
    name: visible(path.basename(fixture.source.path)),
    command,
    laterCommands: fixture.steps.length - 1 || undefined,
    description: metadata.description && visible(hidden(metadata.description, secrets)),
    exit: shownExit(first?.at(-1)?.exit ?? recordedExit(stepAt(fixture, -1))),
    duration: steps.at(-1)?.at ?? 0,
    steps: steps.map(({ at, timeMs }) => [at, timeMs]),
    frames,
    actions: [...actionsOf(fixture, command, steps, left, secrets), ...differences].sort(
      (a, b) => a.at - b.at,
    ),
    keyFrames: keyFramesOf(frames, steps),
    calls: callsOf(fixture, steps, secrets),
    idle: idlePeriods(steps),
    comparison: failure && compare(failure),
  };
  return views ? withFlow(timeline, fixture, steps, secrets, result) : timeline;
}

function failureOf(result: Result | undefined): Failure | undefined {
  if (!result?.evidence) return undefined;
  const { verdict, evidence } = result;
  const failed = verdict === 'changed' || verdict === 'unstable' || verdict === 'diverged';
  return failed ? { ...result, verdict, evidence } : undefined;
}
