import path from 'node:path';
import { decodeBytes } from '../base/bytes';
import { remember } from '../base/remember';
import { foldersAbove } from '../model/file-names';
import { realPathOf, relativePath, workTreeOf } from '../os/disk';
import {
  admitFolder,
  enterFolder,
  git,
  inheritedRules,
  isIgnored,
  type IgnoreRules,
} from '../project/ignored';

export type IgnoreTest = (file: string, isFolder: boolean) => boolean;

const LIST_IGNORED = ['ls-files', '-z', '--others', '--ignored', '--exclude-standard', '--directory'];

/**
 * Tells what git ignores below `folder`, short of any repository within it. The folder itself is let in, since its
 * user named it. Only git knows all its rules: where it cannot be asked, the usual ones are read and `onDoubt` is told.
 */
export function ignoreTestFor(folder: string, onDoubt: () => void): IgnoreTest {
  const byRules = ruleTestFor(folder);
  if (!workTreeOf(realPathOf(folder))) return byRules;
  // Of an ignored folder, git says no more than that. As the top of a work tree it loses only the rules above it.
  const isAdmitted = git(folder, 'check-ignore', '--quiet', '.').status === 0;
  const listing = git(folder, ...(isAdmitted ? ['--work-tree=.'] : []), ...LIST_IGNORED);
  if (listing.status !== 0) {
    onDoubt();
    return byRules;
  }
  const ignored = new Set(decodeBytes(listing.stdout).split('\0'));
  return (file, isFolder) => {
    const name = relativePath(folder, file) + (isFolder ? '/' : '');
    const isListed = ignored.has(name) || [...foldersAbove([name])].some((above) => ignored.has(`${above}/`));
    return isListed || (isAdmitted && byRules(file, isFolder));
  };
}

function ruleTestFor(top: string): IgnoreTest {
  const known = new Map<string, IgnoreRules>();
  const rulesIn = (folder: string): IgnoreRules =>
    remember(known, folder, () =>
      enterFolder(
        folder === top ? admitFolder(inheritedRules(top), top) : rulesIn(path.dirname(folder)),
        folder,
      ),
    );
  return (file, isFolder) => isIgnored(rulesIn(path.dirname(file)), file, isFolder);
}
