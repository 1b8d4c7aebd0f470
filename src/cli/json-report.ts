import { visible } from '../base/display';
import type { Problem } from '../base/source';
import { groupCauses, groupHunks } from '../compare/groups';
import type { Result } from '../compare/result';
import type { BlessOutcome } from '../engine/bless/bless';
import { distinctProblems } from '../engine/check';
import { entryOf } from '../model/mask-schema';
import { pendingGroups } from './blessings';
import { diffLines } from './diff-text';
import { plain, printDocument } from './output';
import { shownPath, shownPlace } from './targets';

/** docs/reference/command-line.md describes this document, and scripts depend on it. */
export function printJson(
  results: readonly Result[],
  problems: readonly Problem[],
  blessings?: ReadonlyMap<string, BlessOutcome>,
  { groups, patch }: { groups?: readonly string[]; patch?: string } = {},
): void {
  const document = {
    results: results.map((result) => {
      const outcome = blessings?.get(result.path);
      const blessed = outcome?.kind === 'blessed' && patch === undefined;
      const pending = groups && pendingGroups(result, blessed ? groups : []);
      return { ...describeResult(result, outcome, blessed), pending };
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
    problems: problems.map(problemJson),
    patch,
  };
  printDocument(document);
}

function describeResult(result: Result, blessing: BlessOutcome | undefined, blessed: boolean) {
  const { verdict, place } = result;
  const reason = verdict === 'errored' && place ? `${shownPlace(place)}: ${result.reason}` : result.reason;
  return {
    fixture: shownPath(result.path),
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
    location: place && { file: shownPath(place.path), line: place.range.start.line + 1 },
    executable: result.executable,
    leadingArgs: result.leadingArgs,
    amendsTo: result.amendsTo,
    lacksCall: result.lacksCall,
    varying: result.varying && { ...result.varying, masks: result.varying.masks.map(entryOf) },
    locked: result.locked,
    warnings: result.warnings?.length ? distinctProblems(result.warnings).map(problemJson) : undefined,
  };
}

export function problemJson({ path, range, severity, message }: Problem) {
  return {
    file: shownPath(path),
    line: range.start.line + 1,
    column: range.start.character + 1,
    severity,
    message: message.toWellFormed(),
  };
}
