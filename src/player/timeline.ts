import path from 'node:path';
import { commandLine, visible } from '../base/display';
import type { Evidence, Result } from '../compare/result';
import { recordedExit } from '../model/exit';
import type { Fixture } from '../model/fixture';
import { terminalSize, terminalWidths } from '../model/terminal';
import { mayContinue } from '../model/terminal-screens';
import type { SecretValues } from '../secrets/redactor';
import { hidden } from '../secrets/shown';
import { actionsOf, callsOf, shownExit, programAndArguments } from './actions';
import { differenceActions, exactHunks } from './differences';
import { pipeFrames, recordedScreens, replayedScreens, terminalFrames } from './frames';
import { keyFramesOf } from './key-frames';
import type { Comparison, Timeline } from './model';
import { sidesOf } from './printed';
import { idlePeriods, stepsOf } from './timed-events';

type Failure = Result & { verdict: Comparison['verdict']; evidence: Evidence };

/** A fixture ready to play. A `result` that failed with output to show adds the comparison. */
export function timelineOf(fixture: Fixture, secrets: SecretValues, result?: Result): Timeline {
  const { metadata } = fixture;
  const failure = failureOf(result);
  const steps = stepsOf(fixture);
  const hunks = failure ? exactHunks(fixture, failure.evidence) : [];
  const first = failure?.evidence.second && failure.evidence.actual;
  const { left, right, seenAt } = sidesOf(fixture, steps, secrets, hunks, first?.output);

  const command = commandLine(programAndArguments(fixture).map((arg) => hidden(arg, secrets)));
  const size = terminalSize(metadata);
  const frames = size
    ? terminalFrames(size, steps, recordedScreens(left), mayContinue(fixture))
    : pipeFrames(command, steps, left);
  const compare = ({ verdict, reason, evidence }: Failure): Comparison => {
    const actual = evidence.second ?? evidence.actual;
    return {
      verdict,
      reason: visible(hidden(reason, secrets)),
      frames: size
        ? terminalFrames(
            size,
            steps,
            replayedScreens(right, steps, actual, secrets, terminalWidths(fixture)),
            mayContinue(fixture),
          )
        : pipeFrames(command, steps, right),
      exit:
        actual.inputMismatch?.ended === false ? { label: 'stopped', failed: true } : shownExit(actual.exit),
    };
  };
  const differences = failure ? differenceActions(failure, steps, seenAt, secrets) : [];
  return {
    name: visible(path.basename(fixture.source.path)),
    command,
    description: metadata.description && visible(hidden(metadata.description, secrets)),
    exit: shownExit(first?.exit ?? recordedExit(fixture)),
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
}

function failureOf(result: Result | undefined): Failure | undefined {
  if (!result?.evidence) return undefined;
  const { verdict, evidence } = result;
  const failed = verdict === 'changed' || verdict === 'unstable' || verdict === 'diverged';
  return failed ? { ...result, verdict, evidence } : undefined;
}
