import type { Pool } from '../engine/pool';
import type { Context } from './context';
import type { OwnWrites } from './own-writes';

/** Measures fixtures that have just been replayed. It leaves their results as they are. */
export function answerLineCoverage(
  { channel, workspace, results }: Context,
  pool: Pool,
  ownWrites: OwnWrites,
): void {
  channel.answer('retake/lineCoverage', async ({ runId, paths }, signal) => {
    workspace.beginAction();
    const { measureLines } = await import('../engine/line-coverage/measure');
    const { summaryOf } = await import('../engine/line-coverage/report');
    const print = (text: string) =>
      channel.tell('retake/runEvent', { runId, event: { kind: 'output', text } });
    const replayed = paths.flatMap((path) => results.get(path)?.replayed ?? []);
    print('Measuring coverage…\n');
    const coverage = await ownWrites.during(() =>
      measureLines(replayed, workspace.freshProjects(), pool, { signal, onBuildOutput: print }),
    );
    if (!coverage) return null;
    for (const warning of coverage.warnings) print(`warning  ${warning}\n`);
    if (coverage.files.length > 0) print(`${summaryOf(coverage.files)}\n`);
    return coverage;
  });
}
