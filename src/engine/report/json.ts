import { visible } from '../../base/display';
import type { Problem } from '../../base/source';
import { groupCauses, groupHunks } from '../../compare/groups';
import type { Result } from '../../compare/result';
import { entryOf } from '../../model/mask-schema';
import type { BlessOutcome } from '../bless/bless';
import { pendingGroups, type Blessings } from '../bless/blessings';
import { distinctProblems } from '../check';
import { pathFrom, placeFrom } from '../targets';
import { diffLines, plain } from './diff-text';
import type { FixtureResult, Report, ReportedProblem } from './document';

export interface BlessDetails extends Partial<Blessings> {
  /** Present if nothing was written. */
  patch?: string;
}

/** A key that does not apply is there, and undefined. */
export function reportOf(
  results: readonly Result[],
  problems: readonly Problem[],
  cwd: string,
  { outcomes, groups, patch }: BlessDetails = {},
): Report {
  const shownPath = (file: string) => pathFrom(cwd, file);
  return {
    results: results.map((result) => {
      const outcome = outcomes?.get(result.path);
      const blessed = outcome?.kind === 'blessed' && patch === undefined;
      const pending = groups && pendingGroups(result, blessed ? groups : []);
      return { ...describeResult(result, outcome, blessed, cwd), pending };
    }),
    groups: groupHunks(results.filter((result) => result.verdict === 'changed')).map((group) => ({
      id: group.id,
      removed: visible(group.removed),
      added: visible(group.added),
      fixtures: group.fixtures.map(shownPath),
    })),
    causes: groupCauses(results.filter((result) => result.verdict === 'diverged')).map((cause) => ({
      reason: visible(cause.reason),
      fixtures: cause.fixtures.map(shownPath),
    })),
    problems: problems.map((problem) => reportedProblem(problem, cwd)),
    patch,
  };
}

function describeResult(
  result: Result,
  blessing: BlessOutcome | undefined,
  blessed: boolean,
  cwd: string,
): FixtureResult {
  const { verdict, place } = result;
  const reason =
    verdict === 'errored' && place ? `${placeFrom(cwd, place)}: ${result.reason}` : result.reason;
  return {
    fixture: pathFrom(cwd, result.path),
    verdict,
    reason: visible(reason + (result.detail === undefined ? '' : `\n${result.detail}`)),
    diff: Array.from(diffLines(result.hunks, plain), (line) => `${line}\n`).join(''),
    durationMs: result.durationMs,
    steps: result.steps?.map((step) => ({
      line: step.range.start.line + 1,
      verdict: step.verdict,
      reason: step.reason && visible(step.reason),
      durationMs: step.durationMs,
    })),
    blessed,
    refusal: blessing && 'reason' in blessing ? blessing.reason : undefined,
    location: place && { file: pathFrom(cwd, place.path), line: place.range.start.line + 1 },
    executable: result.executable,
    leadingArgs: result.leadingArgs,
    amendsTo: result.amendsTo,
    lacksCall: result.lacksCall,
    varying: result.varying && { ...result.varying, masks: result.varying.masks.map(entryOf) },
    locked: result.locked,
    artifacts: result.artifactsFolder && pathFrom(cwd, result.artifactsFolder),
    kept: result.kept,
    warnings: result.warnings?.length
      ? distinctProblems(result.warnings).map((problem) => reportedProblem(problem, cwd))
      : undefined,
  };
}

export function reportedProblem({ path, range, severity, message }: Problem, cwd: string): ReportedProblem {
  return {
    file: pathFrom(cwd, path),
    line: range.start.line + 1,
    column: range.start.character + 1,
    severity,
    message: message.toWellFormed(),
  };
}
