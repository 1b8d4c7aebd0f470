import type { Measured } from '../../model/line-coverage';
import type { Additions } from '../../os/additions';
import type { ProcessContext } from '../../os/context';
import type { Project } from '../../project/project';
import type { OwnFiles } from './own-files';

/** How one language's own tool measures. Each is on in every measured replay, since any program may start any other. */
export interface Collector {
  /** Has each process of the language write its data into `folder`. */
  additions(folder: string): Additions;
  /** Asked only if something was written there. What it throws becomes a warning. */
  read(folder: string, site: Site): Promise<Measured>;
}

export interface Site {
  project: Project;
  own: OwnFiles;
  context: ProcessContext;
}
