import { createContext, Script } from 'node:vm';
import type { Mask } from '../session/schema';

export const REPLAY_BUDGET_MS = 10_000;
/** For work that someone is waiting on, such as a check after a keystroke. */
export const SHORT_BUDGET_MS = 250;
/** For one line, outside any other budget. */
const LINE_BUDGET_MS = 1000;

const ADVICE = 'nested repeats such as (a+)+ can run without end.';

/** `mask` is the one that was being matched when the time ran out. */
export class OutOfTime extends Error {
  constructor(
    budgetMs: number,
    readonly mask: Mask | undefined,
  ) {
    const took = `took over ${budgetMs / 1000} s`;
    super(
      mask
        ? `matching this mask ${took}. Simplify its pattern: ${ADVICE}`
        : `matching ${took}. Simplify the patterns in "masks", "expect" and "divergeOn": ${ADVICE}`,
    );
  }
}

let guard: { script: Script; context: { work?: () => unknown } } | undefined;
let matching: { mask: Mask; since: number } | undefined;

/**
 * Masks that spent most of a replay's budget on one line, and so did not just happen to be running when
 * it ended. They are known by their spelling, since each job brings its own copy of the config.
 */
const runaways = new Set<string>();

/**
 * A user's pattern can backtrack without end, and only the `vm` module can interrupt that.
 * Inside another budget, the outer one holds.
 */
export function withinBudget<T>(budgetMs: number, work: () => T): T {
  return guard?.context.work ? work() : interrupting(budgetMs, work);
}

function interrupting<T>(budgetMs: number, work: () => T): T {
  guard ??= { script: new Script('work()'), context: createContext({}) };
  const outer = guard.context.work;
  guard.context.work = work;
  try {
    return guard.script.runInContext(guard.context, { timeout: budgetMs }) as T;
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== 'ERR_SCRIPT_EXECUTION_TIMEOUT') throw error;
    if (matching && performance.now() - matching.since > REPLAY_BUDGET_MS / 2)
      runaways.add(JSON.stringify(matching.mask));
    throw new OutOfTime(budgetMs, matching?.mask);
  } finally {
    guard.context.work = outer;
    matching = undefined;
  }
}

/** For work that can be done without. */
export function unlessOutOfTime<T>(budgetMs: number, work: () => T): T | undefined {
  try {
    return withinBudget(budgetMs, work);
  } catch (error) {
    if (error instanceof OutOfTime) return undefined;
    throw error;
  }
}

/** Runs the pattern of `mask` on one line, under a budget of its own if the caller has none or it ran away before. */
export function matchingMask<T>(mask: Mask, work: () => T): T {
  const match = () => {
    matching = { mask, since: performance.now() };
    const result = work();
    matching = undefined;
    return result;
  };
  const ranAway = runaways.size > 0 && runaways.has(JSON.stringify(mask));
  return ranAway ? interrupting(SHORT_BUDGET_MS, match) : withinBudget(LINE_BUDGET_MS, match);
}
