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
let matching: Mask | undefined;

/**
 * A user's pattern can backtrack without end, and only the `vm` module can interrupt that.
 * Inside another budget, the outer one holds.
 */
export function withinBudget<T>(budgetMs: number, work: () => T): T {
  guard ??= { script: new Script('work()'), context: createContext({}) };
  if (guard.context.work) return work();
  guard.context.work = work;
  try {
    return guard.script.runInContext(guard.context, { timeout: budgetMs }) as T;
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== 'ERR_SCRIPT_EXECUTION_TIMEOUT') throw error;
    throw new OutOfTime(budgetMs, matching);
  } finally {
    guard.context.work = matching = undefined;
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

/** Runs the pattern of `mask`, under a budget of its own if the caller has none. */
export function matchingMask<T>(mask: Mask, work: () => T): T {
  return withinBudget(LINE_BUDGET_MS, () => {
    matching = mask;
    const result = work();
    matching = undefined;
    return result;
  });
}
