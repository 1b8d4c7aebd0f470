import type { Verdict } from '../compare/result';
import type { BlessOutcome } from '../engine/bless/bless';

/** The worst status of a call is its status. */
export const EXIT = { ok: 0, failed: 1, errored: 2 } as const;

export const EXIT_BY_VERDICT: Record<Verdict, number> = {
  passed: EXIT.ok,
  skipped: EXIT.ok,
  changed: EXIT.failed,
  unstable: EXIT.failed,
  diverged: EXIT.failed,
  errored: EXIT.errored,
};

export const EXIT_BY_BLESSING: Record<BlessOutcome['kind'], number> = {
  blessed: EXIT.ok,
  unchanged: EXIT.ok,
  refused: EXIT.failed,
  failed: EXIT.errored,
};

export function worstOf(statuses: readonly number[]): number {
  return statuses.reduce((worst, status) => Math.max(worst, status), EXIT.ok);
}
