import { warningAt, type Problem } from '../../base/source';
import { recordedOutput, textsIn } from '../../model/channels';
import { hasFailed, recordedExit } from '../../model/exit';
import { eventsIn, hasOneStep, placeOfCommand, type Fixture } from '../../model/fixture';
import type { Setting } from '../../project/project';

/** A warning if a program that does nothing at all would pass this fixture. */
export function uneventfulRecording(fixture: Fixture, { driver }: Setting): Problem[] {
  // A transcript checks with commands such as "diff" and "test", which print nothing when all is well.
  if (!hasOneStep(fixture) || fixture.transcript) return [];
  const happened =
    eventsIn(fixture).some(({ kind }) => !['stdout', 'stderr', 'screen', 'stdin', 'exit'].includes(kind)) ||
    textsIn(recordedOutput(fixture)).some(Boolean) ||
    hasFailed(recordedExit(fixture));
  if (happened || fixture.metadata.expect?.absent?.length) return [];
  // Where "expect" is ignored, that advice would only trade this warning for another.
  const otherwise = driver.can.takesAdditions
    ? ', or say that silence is meant with "expect": {"absent": ["."]}'
    : '';
  const message = `nothing happened in this recording: no output, file, call or failure. Record a command that shows its effect${otherwise}.`;
  return [warningAt(placeOfCommand(fixture), message)];
}
