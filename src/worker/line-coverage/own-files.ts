import path from 'node:path';
import { isWithin, realPathOf, statOf, workTreeOf } from '../../os/disk';
import type { Setting } from '../../project/project';

const DEPENDENCIES = new Set(['node_modules', 'site-packages', 'dist-packages', 'vendor', '.yarn']);

/** Tells a project's own source files from its dependencies, and from what Retake adds to a run. */
export class OwnFiles {
  /** A config may be in a folder of tests, beside the program. */
  readonly folder: string;
  readonly realFolder: string;
  private readonly foreign: string[];

  constructor({ project: { root }, driver }: Setting, scratch: string) {
    const sources = driver.sources?.folder;
    this.folder = workTreeOf(root) ?? (sources !== undefined && isWithin(sources, root) ? sources : root);
    this.realFolder = realPathOf(this.folder);
    this.foreign = [scratch, realPathOf(path.join(__dirname, 'lib'))];
  }

  /** The path as the user knows it, whatever links lead to the project. Undefined for any other file. */
  find(file: string): string | undefined {
    const real = realPathOf(file);
    if (!isWithin(this.realFolder, real) || this.foreign.some((each) => isWithin(each, real)))
      return undefined;
    const name = path.relative(this.realFolder, real);
    const isOwn = !name.split(path.sep).some((step) => DEPENDENCIES.has(step)) && statOf(real)?.isFile();
    return isOwn ? path.join(this.folder, name) : undefined;
  }
}
