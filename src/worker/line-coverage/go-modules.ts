import path from 'node:path';
import { remember } from '../../base/remember';
import { readIfPresent, upFrom } from '../../os/disk';
import { foldersBelow } from '../../project/init/folders';
import { moduleNameIn } from '../../project/init/go';
import type { Project } from '../../project/project';
import type { OwnFiles } from './own-files';

export const INSTALL_GO = 'Coverage of a Go program needs Go: install it, and put it on PATH.';

const DEPTH = 4;

const found = new WeakMap<Project, Map<string, string>>();

/** The folder of each Go module of the project, by the module's name. */
export function goModulesOf(project: Project, own: OwnFiles): Map<string, string> {
  return remember(found, project, () => {
    // Of two with one name, the nearer comes last and so counts.
    const folders = [
      ...foldersBelow(own.folder, DEPTH).reverse(),
      ...foldersBelow(project.root, DEPTH).reverse(),
      ...upFrom(project.root).reverse(),
    ];
    return new Map(
      folders.flatMap((folder) => {
        const name = moduleNameIn(readIfPresent(path.join(folder, 'go.mod')) ?? '');
        return name === undefined ? [] : [[name, folder]];
      }),
    );
  });
}
