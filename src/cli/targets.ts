// The command is about the current folder.
import type { Place } from '../base/source';
import { absolutePaths, missingPathIn, pathFrom, placeFrom, projectsIn, targetsIn } from '../engine/targets';

export { asArgument, type Targets } from '../engine/targets';

export const openProjects = () => projectsIn(process.cwd());
export const findTargets = (paths: readonly string[]) => targetsIn(process.cwd(), paths);
export const absoluteTargets = (paths: readonly string[]) => absolutePaths(process.cwd(), paths);
export const describeMissingPath = (paths: readonly string[]) => missingPathIn(process.cwd(), paths);
export const shownPath = (file: string) => pathFrom(process.cwd(), file);
export const shownPlace = (place: Place) => placeFrom(process.cwd(), place);
