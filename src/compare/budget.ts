import { createContext, Script } from 'node:vm';
import type { Mask } from '../model/schema';

/*
 * A user's pattern can backtrack without end, and only the `vm` module can interrupt that. It goes by the clock,
 * while a budget is processor time: work that is interrupted with its budget unspent, as on a busy machine, is done
 * again with a later deadline. So all work that is passed in here must be safe to repeat.
 */

export const REPLAY_BUDGET_MS = 10_000;
/** For work that someone is waiting on, such as a check after a keystroke. */
export const SHORT_BUDGET_MS = 250;
/** For one line, outside any other budget. */
const LINE_BUDGET_MS = 1000;
/** Lets an idle machine spend the whole budget before the first deadline. */
const MARGIN = 1.2;

const ADVICE = 'nested repeats such as (a+)+ can run without end.';

/** `mask` is the one that was being matched when the time ran out. */
export class OutOfTime extends Error {
  constructor(
    private readonly budgetMs: number,
    readonly mask: Mask | undefined,
  ) {
    const took = `took over ${budgetMs / 1000} s`;
    super(
      mask
        ? `matching this mask ${took}. Simplify its pattern: ${ADVICE}`
        : `matching ${took}. Simplify the patterns in "masks", "expect" and "divergeOn": ${ADVICE}`,
    );
  }

  /** For a caller that knows which pattern of a transcript it was. */
  aboutPattern(): string {
    return `matching this pattern took over ${this.budgetMs / 1000} s. Simplify it: ${ADVICE}`;
  }
}

/** The time on the clock that one try has spent in users' patterns. */
interface Attempt {
  matchedMs: number;
  matching?: { mask: Mask | undefined; since: number };
}

let guard: { script: Script; context: { work?: () => unknown } } | undefined;
let attempt: Attempt | undefined;

/**
 * Masks that spent most of a replay's budget on one line, and so did not just happen to be running when
 * it ended. They are known by their spelling, since each job brings its own copy of the config.
 */
const runaways = new Set<string>();

/** All of `work` counts. Inside another budget, the outer one holds. */
export function withinBudget<T>(budgetMs: number, work: () => T): T {
  return attempt ? work() : interrupting(budgetMs, 'all', work);
}

/** Only what goes through `matchingPattern` counts, so no amount of output runs out of time by itself. */
export function withPatternBudget<T>(budgetMs: number, work: () => T): T {
  return attempt ? work() : interrupting(budgetMs, 'patterns', work);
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

/** Runs a user's pattern, under a budget of its own if the caller has none or its mask ran away before. */
export function matchingPattern<T>(mask: Mask | undefined, work: () => T): T {
  const match = () => {
    const [current = { matchedMs: 0 }, since] = [attempt, performance.now()];
    current.matching = { mask, since };
    const result = work();
    current.matchedMs += performance.now() - since;
    current.matching = undefined;
    return result;
  };
  const ranAway = runaways.size > 0 && runaways.has(JSON.stringify(mask));
  return ranAway ? interrupting(SHORT_BUDGET_MS, 'all', match) : withinBudget(LINE_BUDGET_MS, match);
}

export function usersMatches(text: string, pattern: RegExp): RegExpExecArray[] {
  return matchingPattern(undefined, () => [...text.matchAll(pattern)]);
}

function interrupting<T>(budgetMs: number, counts: 'all' | 'patterns', work: () => T): T {
  guard ??= { script: new Script('work()'), context: createContext({}) };
  const outer = attempt;
  for (let timeout = Math.ceil(budgetMs * MARGIN); ;) {
    const own: Attempt = (attempt = { matchedMs: 0 });
    const [started, usage] = [performance.now(), process.cpuUsage()];
    guard.context.work = work;
    try {
      return guard.script.runInContext(guard.context, { timeout }) as T;
    } catch (error) {
      if ((error as NodeJS.ErrnoException).code !== 'ERR_SCRIPT_EXECUTION_TIMEOUT') throw error;
    } finally {
      [attempt, guard.context.work] = [outer, undefined];
    }

    const [now, { user, system }] = [performance.now(), process.cpuUsage(usage)];
    const share = Math.min(1, (user + system) / 1000 / (now - started));
    const lastMs = now - (own.matching?.since ?? now);
    if (share * (counts === 'all' ? now - started : own.matchedMs + lastMs) >= budgetMs) {
      const mask = own.matching?.mask;
      if (mask && share * lastMs > REPLAY_BUDGET_MS / 2) runaways.add(JSON.stringify(mask));
      throw new OutOfTime(budgetMs, mask);
    }
    timeout = Math.ceil(Math.max(2 * timeout, (budgetMs * MARGIN) / Math.max(share, 0.05)));
  }
}
