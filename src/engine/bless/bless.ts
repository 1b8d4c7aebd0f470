import pLimit from 'p-limit';
import { messageOf } from '../../base/display';
import type { Result } from '../../compare/result';
import type { ReadSource } from '../../os/disk';
import type { Projects } from '../../project/projects';
import { guardFor } from '../../project/rules';
import { currentFixture } from '../current';
import {
  EDITED_SINCE,
  fixtureWriter,
  reversed,
  rewriteTo,
  type Buffers,
  type Rewrite,
  type WriteOutcome,
} from '../write';
import { blessFixture } from './edit';
import { selectFrom, type Selection } from './selection';

export type BlessOutcome =
  | { kind: 'blessed'; rewrite: Rewrite }
  | { kind: 'unchanged' }
  | { kind: 'refused' | 'failed'; reason: string };

export interface BlessOptions {
  /** Without one, every hunk is blessed. */
  selection?: Selection;
  /** Works out each rewrite, and writes none. */
  dryRun?: boolean;
  /** Once it aborts, no further fixture is written, and those have no outcome. */
  signal?: AbortSignal;
}

/** Writes wait for the disk, so several go at once. */
const WRITES_AT_ONCE = 16;

/** Writes the text that each result showed, by path. One refusal does not hold back the others. */
export async function blessResults(
  results: readonly Result[],
  projects: Projects,
  buffers?: Buffers,
  { selection, dryRun, signal }: BlessOptions = {},
): Promise<Map<string, BlessOutcome>> {
  const write = dryRun ? () => Promise.resolve<WriteOutcome>({ kind: 'written' }) : fixtureWriter(buffers);
  const outcomes = new Map<string, BlessOutcome>();
  await pLimit(WRITES_AT_ONCE).map(results, async (result) => {
    if (signal?.aborted) return;
    const outcome = blessResult(result, projects, selection, write);
    outcomes.set(
      result.path,
      await outcome.catch((error: unknown) => ({ kind: 'failed' as const, reason: messageOf(error) })),
    );
  });
  return outcomes;
}

async function blessResult(
  { path, verdict, reason, evidence }: Result,
  projects: Projects,
  selection: Selection | undefined,
  write: (rewrite: Rewrite) => Promise<WriteOutcome>,
): Promise<BlessOutcome> {
  if (verdict === 'passed') return { kind: 'unchanged' };
  if (verdict !== 'changed' || !evidence) return { kind: 'refused', reason: `it is ${verdict}: ${reason}` };
  const current = currentFixture(path, evidence, projects);
  if (current.stale)
    return { kind: 'refused', reason: `the result is stale: ${current.why} after the replay. Run it again.` };

  const blessing = blessFixture(
    current.fixture,
    selection ? selectFrom(current.fixture, evidence.actual, evidence.rules, selection) : evidence.actual,
    evidence.rules,
    guardFor(current.setting.project),
  );
  if (blessing.kind !== 'edited') return blessing;
  const rewrite = rewriteTo(current.fixture.source, blessing.source);
  const outcome = await write(rewrite);
  return outcome.kind === 'written' ? { kind: 'blessed', rewrite } : outcome;
}

/** Restores, of `rewrites`, the files that have not been edited since. */
export async function undoRewrites(
  rewrites: readonly Rewrite[],
  read: ReadSource,
  buffers?: Buffers,
): Promise<Map<string, WriteOutcome>> {
  const write = fixtureWriter(buffers);
  const outcomes = new Map<string, WriteOutcome>();
  for (const { before, text, others } of rewrites) {
    const now = read(before.path);
    const untouched = now.ok && now.value.text === text;
    const outcome =
      untouched && (await write({ before: now.value, text: before.text, others: reversed(others) }));
    outcomes.set(before.path, outcome || EDITED_SINCE);
  }
  return outcomes;
}
