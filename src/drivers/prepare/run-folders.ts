import { chmodSync, mkdirSync } from 'node:fs';
import path from 'node:path';
import type { Fixture } from '../../model/fixture';
import { formatOf } from '../../model/schema';
import type { ProcessContext } from '../../os/context';
import { keptScratch } from '../../os/kept-folders';
import { FOLDERS_IN_HOME, USER_ID } from '../../os/platform';
import { makeFolder, withFreshFolder, withReusedFolder } from '../../os/reused-folders';
import { fixUmask } from '../../os/umask';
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

/** Lends a run its folders, under a fixed umask. */
export async function withRunFolders<T>(
  fixture: Fixture,
  project: Project,
  holdSecrets: boolean,
  context: ProcessContext,
  use: (folders: RunFolders) => Promise<T>,
): Promise<T> {
  const { keeping } = context;
  const scratch = keeping ? keptScratch(keeping) : context.scratch;
  const { folderNames, inheritsEnvironment } = fixture.transcript ?? {};
  const [work, temp] = [
    folderNames?.work ?? WORK_FOLDER,
    folderNames ? 'tmp' : tempFolderOf(fixture, project),
  ];
  const homes = inheritsEnvironment ? [] : [work + path.sep + HOME_FOLDER];
  const inHomes = homes.flatMap((home) => FOLDERS_IN_HOME.map((name) => home + path.sep + name));
  const short = formatOf(fixture.metadata) >= 2;
  // A program that root starts may become another user, as servers do, who can use the system's temporary folder too.
  const isOpen = short && USER_ID === 0 && !holdSecrets;
  const make = (folder: string) => {
    for (const name of [work, ...homes, ...inHomes, temp]) mkdirSync(folder + path.sep + name);
    if (!isOpen) return;
    for (const each of [scratch, folder]) chmodSync(each, 0o711);
    chmodSync(folder + path.sep + temp, 0o1777);
    for (const home of homes) chmodSync(folder + path.sep + home, 0o700);
  };
  const prefix = folderNames?.outerPrefix;
  const layout = {
    key: [temp, short, isOpen].join(),
    inner: [...inHomes.toReversed(), ...homes, temp, work],
    short: short && !prefix,
    prefix,
    make,
  };
  const lend = (folder: string) => {
    keeping?.onMade(folder, folder + path.sep + work);
    return use({ scratch, folder, work: folder + path.sep + work, temp: folder + path.sep + temp });
  };
  const restoreUmask = fixUmask();
  try {
    if (keeping) return await lend(makeFolder(scratch, layout));
    return await (folderNames ? withFreshFolder : withReusedFolder)(context, layout, lend);
  } finally {
    restoreUmask();
  }
}

/** Since format 2, each that a program may print has a placeholder. */
export function nameRunFolders({ scratch, folder, temp }: RunFolders, placeholders: Folders): void {
  placeholders.add('retake.work/..', folder).add('retake.work/../..', scratch).add('retake.tmp', temp);
}
