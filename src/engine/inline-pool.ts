import { mkdirSync } from 'node:fs';
import { messageOf } from '../base/display';
import { guardFolder } from '../os/forker';
import { removeFolder } from '../os/scratch';
import type { Job, JobEnd } from '../worker/protocol';
import { Pool } from './pool';
import { nameScratchFolder } from './worker-process';
import type { JobListener } from './worker-process';

/** A larger fixture may make for a long diff, during which this process would not hear Ctrl-C. */
const LARGEST_TEXT = 32 * 1024;

/** For a run of one fixture. Starting a worker takes longer than a trivial replay, so that is done in this process. */
export class InlinePool extends Pool {
  override async perform(job: Job, listener: JobListener): Promise<JobEnd> {
    const scratch = job.kind === 'replay' && isTrivial(job) ? await guardedScratch() : undefined;
    if (job.kind !== 'replay' || scratch === undefined) return super.perform(job, listener);
    try {
      const { replaySources } = await import('../worker/replay-sources');
      // The forker ends the program if this process dies.
      const context = { signal: listener.signal, scratch, onGroup: () => undefined };
      await replaySources(job, context, (result) => listener.onResult?.(result));
      return { ok: true };
    } catch (error) {
      return { ok: false, why: messageOf(error) };
    } finally {
      removeFolder(scratch);
    }
  }
}

function isTrivial({ setting: { runner, project }, sources }: Extract<Job, { kind: 'replay' }>): boolean {
  const { build, peers, network, masks } = project.config;
  return (
    runner.kind === 'process' &&
    !(build ?? peers ?? network ?? masks) &&
    sources.every(({ text }) => text.length <= LARGEST_TEXT && !/"(?:terminal|masks)"/.test(text))
  );
}

/** Undefined where nothing would remove it after a kill. A worker then also says what is wrong with TMPDIR. */
async function guardedScratch(): Promise<string | undefined> {
  try {
    const folder = nameScratchFolder();
    if (!(await guardFolder(folder))) return undefined;
    mkdirSync(folder, { mode: 0o700 });
    return folder;
  } catch {
    return undefined;
  }
}
