import type { Survey } from '../../project/init/survey';
import type { Project } from '../../project/project';
import type { Findings } from './findings';
import type { Toolchains } from './toolchains';

/** What the checks of one project share. */
export interface Examination {
  project: Project;
  survey: Survey;
  findings: Findings;
  toolchains: Toolchains;
  /** Stands for a replay's scratch folder. It is missing if the temporary folder is not writable. */
  work: string;
}
