import type { Outcome, SuiteResult } from './result';

export function formatOutcome(outcome: Outcome, mapStack: (stack: string) => string): string {
  switch (outcome.state) {
    case 'passed':
      return `      ✔ ${outcome.title} (${outcome.milliseconds} ms)`;
    case 'skipped':
      return `      - ${outcome.title} (skipped)`;
    case 'failed':
      return `      ✘ ${outcome.title}\n${mapStack(outcome.stack).replace(/^/gm, ' '.repeat(10))}`;
  }
}

/** A killed extension host exits 0, so only a finished result counts as success. */
export function findProblem(result: SuiteResult | undefined): string | undefined {
  if (!result) return 'the extension host wrote no result. It died or never loaded the suite.';
  if (!result.finished) return `the extension host stopped during or after "${result.lastStarted ?? ''}".`;
  const failed = result.outcomes.filter(({ state }) => state === 'failed');
  if (failed.length > 0) {
    return `${failed.length} failed in the extension host:\n${failed.map(({ title }) => `  ${title}`).join('\n')}`;
  }
  return result.outcomes.some(({ state }) => state === 'passed') ? undefined : 'no test ran.';
}
