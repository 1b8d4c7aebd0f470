import { listOf } from '../base/listing';
import { findNewCrash } from '../compare/shape';
import { recordedOutput, textsIn } from '../model/channels';
import { recordedExit } from '../model/exit';
import { eventsOf, type OneStep } from '../model/fixture';
import { trafficOf } from '../model/traffic';
import { CONFIG_NAME } from '../project/config';

/** What may not be as the person meant it, in a fixture that has just been saved. */
export function remarksOn(newRun: OneStep, isFound: boolean, isAlone = true): string[] {
  const { files = {}, copied = {}, outputs = [] } = newRun.metadata;
  const copies = Object.keys(copied).map((name) => (files[name] && !files[name].folder ? name : `${name}/`));
  const { code = 0 } = recordedExit(newRun);
  const [unreached] = trafficOf(newRun).flatMap(({ data }) =>
    data.event === 'reset' ? (data.error ?? []) : [],
  );
  const crash = findNewCrash('', textsIn({ ...recordedOutput(newRun), files: new Map() }).join('\n'));
  const failure = code !== 0 && eventsOf(newRun, 'signal').length === 0 && `fail, with exit code ${code}`;
  const fault = failure || (crash && `print ${crash}`);
  return [
    isAlone &&
      copies.length > 0 &&
      `Replays use its copy of ${listOf(copies)}, until it is recorded again. With --from they would use the original.`,
    fault &&
      (isAlone
        ? `It expects the command to ${fault}. If a file was missing from the scratch folder, delete the fixture and record it with that file under --file, or under --from if it is code.`
        : `It expects the command to ${fault}.`),
    outputs.length > 0 &&
      eventsOf(newRun, 'file').length === 0 &&
      'No file matched --output. Its globs start from the folder that the program runs in, and take .git and .home only if they name them.',
    unreached !== undefined &&
      `An upstream did not answer (${unreached}), and that is what was recorded. "retake doctor" checks it.`,
    !isFound &&
      `A search will not find it. ${newRun.transcript ? 'Add' : 'End its name in .session.json, or add'} it to "fixtures" in ${CONFIG_NAME}.`,
  ].filter((remark) => typeof remark === 'string');
}
