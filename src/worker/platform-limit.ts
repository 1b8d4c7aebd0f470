import type { Problem } from '../base/source';
import { erroredResult, type Result, type Verdict } from '../compare/result';

const FAILURES: readonly Verdict[] = ['changed', 'unstable', 'diverged'];

/** Where the platform could not give a program what its recording had, a difference proves nothing, and must not be blessed. */
export function underLimit(result: Result, limit: Problem | undefined): Result {
  if (!limit || !FAILURES.includes(result.verdict)) return result;
  const steps = result.steps?.map((step) =>
    FAILURES.includes(step.verdict) ? { ...step, verdict: 'errored' as const } : step,
  );
  const reason = `it does not pass, which may be due to this platform. ${limit.message}`;
  const place = { path: limit.path, range: limit.range };
  return { ...erroredResult(result.path, reason, place), detail: result.reason, steps };
}
