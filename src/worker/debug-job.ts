import { Debugging, type DebugListener } from '../drivers/prepare/debugging';
import { Launches } from '../drivers/prepare/debug-launches';
import { driverOf } from '../drivers/drivers';
import type { RunContext } from '../drivers/replay';
import type { FromDebugger } from '../model/debugging';
import { withScratchFolder } from '../os/scratch';
import { CONFIG_NAME } from '../project/config';
import { secretsOf } from '../project/placeholders';
import type { Setting } from '../project/project';
import { hidden } from '../secrets/shown';
import type { Inbox } from './inbox';
import type { Job, JobEnd } from './protocol';
import { readForReplay } from './replay-job';

/** A timer cannot wait much longer. */
const NO_TIMEOUT_MS = 20 * 24 * 3600 * 1000;

const NOTHING_DEBUGGED = `it started no Node process and no program that "debug" names. For another language, name a launch configuration under "debug" in ${CONFIG_NAME}.`;

/** Runs a fixture once, for a debugger. It compares nothing, since a debugger prints lines and changes values. */
export async function debugJob(
  { source, setting }: Extract<Job, { kind: 'debug' }>,
  fromDebugger: Inbox<FromDebugger>,
  listener: DebugListener,
  context: RunContext,
): Promise<JobEnd> {
  const { project } = setting;
  const refuse = (why: string): JobEnd => ({ ok: false, why: hidden(why, secretsOf(project)) });
  const read = readForReplay(source, setting, context);
  if ('verdict' in read)
    return refuse(read.verdict === 'skipped' ? `it is skipped: ${read.reason}` : read.reason);

  const launches = new Launches(project, read.fixture);
  const { metadata } = read.fixture;
  // A launched program gets its input as a file, so none can wait for a question.
  const paced = metadata.paced && !launches.isStarted;
  const fixture = { ...read.fixture, metadata: { ...metadata, paced, timeout_ms: NO_TIMEOUT_MS } };
  const programs = { ...project.config.programs, ...launches.relays };
  const debugged: Setting = { ...setting, project: { ...project, config: { ...project.config, programs } } };
  const runs = await driverOf(setting, metadata).load();
  if (!('replay' in runs)) throw new Error('this driver does not start the program itself');

  return withScratchFolder(context, async (folder) => {
    const debug = new Debugging(folder, launches, listener, context.signal);
    fromDebugger.listen((message) => debug.hear(message));
    // Links lead to detours, which keep the run offline.
    const replay = await runs
      .replay(fixture, debugged, { ...context, debug, foreignLinks: { asRecorded: false } })
      .finally(() => debug.end());
    if (debug.fault !== undefined) return refuse(debug.fault);
    if (debug.hasDebugged) return { ok: true };
    if (replay.kind === 'skipped') return refuse(`it is skipped: ${replay.reason}`);
    return refuse(replay.kind === 'errored' ? replay.problem.message : NOTHING_DEBUGGED);
  });
}
