import type { Problem } from '../base/source';
import type { Result } from '../compare/result';
import { reportedProblem, reportOf, type BlessDetails } from '../engine/report/json';
import { printDocument } from './output';

export function printJson(
  results: readonly Result[],
  problems: readonly Problem[],
  bless?: BlessDetails,
): void {
  printDocument(reportOf(results, problems, process.cwd(), bless));
}

export const problemJson = (problem: Problem) => reportedProblem(problem, process.cwd());
