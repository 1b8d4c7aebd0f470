import { findNewCrash } from '../../compare/shape';
import { CONFIG_NAME } from '../../project/config';
import { recordedOutput, textsIn } from '../../session/channels';
import { recordedExit } from '../../session/exit';
import { eventsOf } from '../../session/fixture';
import type { Fixture } from '../../session/fixture';
import { listOf } from '../../session/listing';
import { trafficOf } from '../../session/traffic';

/** What may not be as the person meant it, in a fixture that has just been saved. */
export function remarksOn(take: Fixture, isFound: boolean): string[] {
  const { files = {}, copied = {}, outputs = [] } = take.metadata;
  const copies = Object.keys(copied).map((name) => (files[name] && !files[name].folder ? name : `${name}/`));
  const { code = 0 } = recordedExit(take);
  const unreached = trafficOf(take).find(({ data }) => data.event === 'reset' && data.error !== undefined);
  const crash = findNewCrash('', textsIn({ ...recordedOutput(take), files: new Map() }).join('\n'));
  const failure = code !== 0 && eventsOf(take, 'signal').length === 0 && `fail, with exit code ${code}`;
  const fault = failure || (crash && `print ${crash}`);
  return [
    copies.length > 0 &&
      `Replays use its copy of ${listOf(copies)}, until it is recorded again. With --from they would use the original.`,
    fault &&
      `It expects the command to ${fault}. If that is for want of a file in the scratch folder, record it anew with that file under --file, or under --from if it is code.`,
    outputs.length > 0 &&
      eventsOf(take, 'file').length === 0 &&
      'No file matched --output. Its globs start from the folder that the program runs in, and take .git and .home only if they name them.',
    unreached &&
      `An upstream did not answer (${unreached.data.error ?? ''}), and that is what was recorded. "retake doctor" checks it.`,
    !isFound &&
      `A search will not find it. End its name in .session.json, or add it to "fixtures" in ${CONFIG_NAME}.`,
  ].filter((remark) => typeof remark === 'string');
}
