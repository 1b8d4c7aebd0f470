import { chmodSync, mkdirSync } from 'node:fs';
import path from 'node:path';
import type { Fixture } from '../../model/fixture';
import { formatOf } from '../../model/schema';
import type { Folders } from '../../project/path-spellings';
import type { Project } from '../../project/project';
import { HOME_FOLDER, TEMP_FOLDER } from './environment';

/** The name is fixed, since programs name things after their folder. */
export const WORK_FOLDER = 'work';

const INNER_TEMP = WORK_FOLDER + path.sep + TEMP_FOLDER;
const NAMES_INNER_TEMP = /(?:"|\$\{retake\.work\}\/)\.tmp(?![\w.-])/;

/** The worker's `scratch` holds the run's `folder`, which holds the other two. */
export type RunFolders = Record<'scratch' | 'folder' | 'work' | 'temp', string>;

/**
 * Where TMPDIR is in the run's folder. A socket's whole path may have about 100 bytes, and many tools pass over
 * what is under a dot. So since format 2 it is beside the scratch folder, unless the fixture names its old place.
 */
export function tempFolderOf({ metadata, steps }: Fixture, { config }: Project): string {
  if (formatOf(metadata) < 2) return INNER_TEMP;
  const named = [
    Object.keys({ ...config.files, ...metadata.files }),
    metadata.outputs,
    steps.map(({ args }) => args),
    metadata.setup,
    config.setup,
  ];
  return NAMES_INNER_TEMP.test(JSON.stringify(named)) ? INNER_TEMP : 'tmp';
}

/** Makes them, and adds to `placeholders` those that a program may print. */
export function makeRunFolders(
  { scratch, folder, work, temp }: RunFolders,
  format: number,
  placeholders: Folders,
  holdSecrets: boolean,
): void {
  const home = work + path.sep + HOME_FOLDER;
  for (const each of [work, home, temp]) mkdirSync(each);
  if (format < 2) return;
  placeholders.add('retake.work/..', folder).add('retake.work/../..', scratch);
  placeholders.add('retake.tmp', temp);
  if (process.getuid?.() !== 0 || holdSecrets) return;
  // A program that root starts may become another user, as servers do, who can use the system's temporary folder too.
  for (const each of [scratch, folder]) chmodSync(each, 0o711);
  chmodSync(temp, 0o1777);
  chmodSync(home, 0o700);
}
