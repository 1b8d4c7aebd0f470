import type { FixtureResult, Report } from '../api/index';
import { counted, indented, startOf } from './text';

const MOST_RESULTS = 30;
const MOST_PROBLEMS = 50;
const LONGEST_REASON = 3000;
const LONGEST_DIFF = 4000;

const REMEDIES: Partial<Record<FixtureResult['verdict'], string>> = {
  changed:
    'changed: only text or pixels differ. Call diff to read the changes, and bless those that you meant.',
  unstable: 'unstable: two replays differ. Add a mask for what varies to "masks" in retake.jsonc.',
  diverged:
    'diverged: the program does something else, which cannot be blessed. Fix the program. If the new behaviour is meant, have the user run "retake record --again" on the fixture.',
  errored: 'errored: there was no run to trust. Do what its message says.',
};

export function failuresIn({ results }: Report): FixtureResult[] {
  return results.filter(({ verdict }) => verdict !== 'passed' && verdict !== 'skipped');
}

/** Such as "3 fixtures: 2 passed, 1 changed". */
export function tally({ results }: Report): string {
  const counts = new Map<string, number>();
  for (const { verdict } of results) counts.set(verdict, (counts.get(verdict) ?? 0) + 1);
  const each = Array.from(counts, ([verdict, count]) => `${count} ${verdict}`);
  return `${counted(results.length, 'fixture')}: ${each.join(', ')}.`;
}

export function describeResult({ fixture, verdict, reason, diff }: FixtureResult, withDiff = false): string {
  const lines = [
    `${fixture}: ${verdict}`,
    reason && indented(startOf(reason, LONGEST_REASON)),
    withDiff && diff && indented(startOf(diff, LONGEST_DIFF)),
  ];
  return lines.filter(Boolean).join('\n');
}

export function describeResults(results: readonly FixtureResult[]): string {
  const lines = results.map((result) => describeResult(result));
  return firstOf(lines, MOST_RESULTS);
}

export function describeProblems({ problems }: Report): string {
  const lines = problems
    .toSorted((a, b) => a.severity.localeCompare(b.severity))
    .map(({ file, line, severity, message }) => `${file}:${line}: ${severity}: ${message}`);
  return firstOf(lines, MOST_PROBLEMS);
}

export function describeArtifacts({ results }: Report): string {
  const lines = results.flatMap(({ fixture, artifacts }) => (artifacts ? `${fixture}: ${artifacts}` : []));
  return lines.length === 0
    ? 'No artifacts were written, since only a browser or desktop flow has any.'
    : `Each of these folders has the artifacts of a flow. Its replay.json lists them, and its player.html shows them:\n${indented(firstOf(lines, MOST_RESULTS))}`;
}

/** One line for each of their verdicts. */
export function remediesFor(results: readonly FixtureResult[]): string {
  return [...new Set(results.flatMap(({ verdict }) => REMEDIES[verdict] ?? []))].join('\n');
}

function firstOf(lines: readonly string[], most: number): string {
  const more =
    lines.length > most ? [`And ${lines.length - most} more. Give fewer "paths" to see them.`] : [];
  return [...lines.slice(0, most), ...more].join('\n');
}
