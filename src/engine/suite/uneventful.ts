import type { Setting } from '../../project/project';
import { recordedOutput, textsIn } from '../../session/channels';
import { hasFailed, recordedExit } from '../../session/exit';
import { eventsIn, placeOfCommand } from '../../session/fixture';
import type { Fixture } from '../../session/fixture';
import { warningAt } from '../../session/source';
import type { Problem } from '../../session/source';

/** A warning if a program that does nothing at all would pass this fixture. */
export function uneventfulRecording(fixture: Fixture, { runner }: Setting): Problem[] {
  const happened =
    eventsIn(fixture).some(({ kind }) => !['stdout', 'stderr', 'screen', 'stdin', 'exit'].includes(kind)) ||
    textsIn(recordedOutput(fixture)).some(Boolean) ||
    hasFailed(recordedExit(fixture));
  if (happened || fixture.metadata.expect?.absent?.length) return [];
  // "go test" ignores "expect", so that advice would only trade this warning for another.
  const otherwise =
    runner.kind === 'go' ? '' : ', or say that silence is meant with "expect": {"absent": ["."]}';
  const message = `nothing happened in this recording: no output, file, call or failure. Record a command that shows its effect${otherwise}.`;
  return [warningAt(placeOfCommand(fixture), message)];
}
