import { mkdirSync, readdirSync } from 'node:fs';
import path from 'node:path';
import { messageOf } from '../../base/display';
import type { OnOutput } from '../../drivers/build';
import { loadFixture } from '../../drivers/check';
import { driverOf } from '../../drivers/drivers';
import type { RunContext } from '../../drivers/replay';
import type { Fixture } from '../../model/fixture';
import type { Measured } from '../../model/line-coverage';
import { withScratchFolder } from '../../os/scratch';
import type { Setting } from '../../project/project';
import { timeoutFor } from '../../project/rules';
import type { Job, JobEnd } from '../protocol';
import { runOnce } from '../run-once';
import { resultOf } from '../verdict';
import type { Collector } from './collector';
import { go } from './go';
import { withCoveredGoPrograms } from './go-programs';
import { node } from './node';
import { OwnFiles } from './own-files';
import { python } from './python';

const COLLECTORS: Record<string, Collector> = { node, python, go };

/** A measured program is slower, and one that is killed for it writes nothing. */
const SLOWDOWN = 3;
const LONGEST_TIMER_MS = 2 ** 31 - 1;

/** Builds what has to be built another way to be measured. It writes nothing in the project. */
export async function buildMeasuredJob(
  { setting, executables }: Extract<Job, { kind: 'build-measured' }>,
  onOutput: OnOutput,
  context: RunContext,
): Promise<JobEnd> {
  if (setting.driver.can.ownsProgram) {
    const built = await (await driverOf(setting).load()).build?.(setting, 'measure', onOutput, context);
    return typeof built === 'string' ? { ok: false, why: built } : { ok: true, built };
  }
  const own = new OwnFiles(setting, context.scratch);
  return { ok: true, ...(await withCoveredGoPrograms(setting.project, executables, own, onOutput, context)) };
}

/** Replays one fixture with every collector on. Its verdict tells only whether the lines can be trusted. */
export async function measureJob(
  { setting: given, source }: Extract<Job, { kind: 'measure' }>,
  context: RunContext,
): Promise<JobEnd> {
  const loaded = loadFixture({ ok: true, value: source }, given);
  if (!loaded.ok) return { ok: false, why: loaded.problems[0].message };
  const [fixture, setting] = withMoreTime(loaded.value, given);
  const site = { project: given.project, own: new OwnFiles(given, context.scratch), context };

  return withScratchFolder(context, async (outer) => {
    const collectors = Object.entries(COLLECTORS).map(([name, collector]) => {
      mkdirSync(path.join(outer, name));
      return { collector, folder: path.join(outer, name) };
    });
    const measuring = collectors.map(({ collector, folder }) => collector.additions(folder));
    const replay = (await runOnce([fixture], setting, { ...context, measuring })).get(fixture);
    const { verdict } = resultOf(fixture, replay ?? { kind: 'cancelled' }, setting, true);

    const measured: Measured = { files: [], warnings: [] };
    for (const { collector, folder } of collectors.filter((each) => readdirSync(each.folder).length > 0)) {
      const { files, warnings } = await collector
        .read(folder, site)
        .catch((error: unknown): Measured => ({ files: [], warnings: [messageOf(error)] }));
      measured.warnings.push(...warnings);
      for (const lines of files) {
        const file = site.own.find(lines.file);
        if (file !== undefined) measured.files.push({ ...lines, file });
      }
    }
    return { ok: true, measured: { ...measured, verdict } };
  });
}

export function withMoreTime(fixture: Fixture, setting: Setting): [Fixture, Setting] {
  const timeoutMs = Math.min(timeoutFor(fixture, setting) * SLOWDOWN, LONGEST_TIMER_MS);
  const project = { ...setting.project, config: { ...setting.project.config, timeoutMs } };
  return [
    { ...fixture, metadata: { ...fixture.metadata, timeout_ms: undefined } },
    { ...setting, project },
  ];
}
