import path from 'node:path';
import { withAdditions } from '../../os/additions';
import type { Command } from '../../os/launch';
import { describeEnding, succeeded, supervise, type Finished } from '../../os/supervise';
import { SESSIONS_FOLDER } from '../../project/sessions-folder';
import { userEnvironment } from '../prepare/environment';
import type { RunContext } from '../replay';
import type { GoHarness } from './detect';
import { withPackageMirror, type Copy } from './mirror';
import { cleanMessage, subtestName, TestLog } from './test-log';

export interface Pass {
  harness: GoHarness;
  binary: string;
  update: boolean;
  /** For each fixture. */
  timeoutMs: number;
}

export type Outcome =
  | { kind: 'passed'; file: string }
  | { kind: 'failed' | 'crashed'; message: string }
  | { kind: 'skipped' }
  | { kind: 'stopped'; finished: Finished };

const CRASH_LINES = 25;

export function testCommand(harness: GoHarness, binary: string, cwd: string, update: boolean): Command {
  const env = userEnvironment(cwd);
  for (const name of harness.otherUpdates ?? []) env[name] = undefined;
  env[harness.update.name] = update ? harness.update.value : undefined;
  const args = [`-test.run=^${harness.test}$`, '-test.v=test2json', '-test.paniconexit0'];
  return { executable: binary, args, cwd, env };
}

/**
 * Runs the test over `copies` and reports each one's outcome, while its file still exists. The folder
 * holds no other fixture, so no filter has to spell their names. Whatever one process leaves unsettled,
 * because it died or named its subtests in another way, goes to further processes, alone if need be.
 */
export async function runPass<T extends Copy>(
  pass: Pass,
  copies: readonly T[],
  context: RunContext,
  report: (copy: T, outcome: Outcome) => void,
): Promise<void> {
  if (copies.length === 0) return;
  const unsettled = await withPackageMirror(pass.harness, copies, context, async (folder) => {
    const { log, finished } = await runBinary(pass, folder, context);
    const outcomes = settle(pass.harness.test, copies, log, finished, path.join(folder, SESSIONS_FOLDER));
    for (const [copy, outcome] of outcomes) report(copy, outcome);
    return copies.filter((copy) => !outcomes.has(copy));
  });
  if (unsettled.length < copies.length) return runPass(pass, unsettled, context, report);
  for (const copy of unsettled) await runPass(pass, [copy], context, report);
}

async function runBinary(
  pass: Pass,
  folder: string,
  context: RunContext,
): Promise<{ log: TestLog; finished: Finished }> {
  const stalled = new AbortController();
  const timer = setTimeout(() => stalled.abort(), pass.timeoutMs);
  const log = new TestLog(() => timer.refresh());
  const command = testCommand(pass.harness, pass.binary, folder, pass.update);
  // The lines of a fixture are those of a plain "go test".
  if (context.measuring && !pass.update) {
    command.env = withAdditions(command.env, context.measuring);
    command.args = [...command.args, `-test.gocoverdir=${command.env.GOCOVERDIR ?? ''}`];
  }
  const finished = await supervise(
    command,
    { onOutput: (stream, chunk) => stream === 'stdout' && log.write(chunk) },
    { ...context, signal: AbortSignal.any([context.signal, stalled.signal]) },
  );
  clearTimeout(timer);
  if (finished.ending.kind !== 'cancelled' || context.signal.aborted) return { log, finished };
  return { log, finished: { ending: { kind: 'timeout', afterMs: pass.timeoutMs }, stdout: '', stderr: '' } };
}

function settle<T extends Copy>(
  test: string,
  copies: readonly T[],
  log: TestLog,
  finished: Finished,
  sessions: string,
): Map<T, Outcome> {
  const { ending } = finished;
  const stopped: Outcome = { kind: 'stopped', finished };
  if (ending.kind === 'cancelled' || ending.kind === 'unstartable')
    return new Map(copies.map((copy) => [copy, stopped]));

  const names = copies.map((copy) => subtestName(test, copy.name));
  const seen = copies.flatMap((copy, index) => {
    const name = names[index] ?? '';
    const subtest = log.only(name) ?? log.only(name.replace(/\.json$/, ''));
    return subtest && names.indexOf(name) === names.lastIndexOf(name) ? [{ copy, ...subtest }] : [];
  });
  const passed = (copy: T): Outcome => ({ kind: 'passed', file: path.join(sessions, copy.name) });
  const died =
    ending.kind !== 'exited' ||
    log.subtests.get(test)?.status === undefined ||
    (!succeeded(finished) && /^panic: /m.test(finished.stderr));
  const death = (): Outcome =>
    ending.kind === 'exited' ? { kind: 'crashed', message: describeCrash(finished) } : stopped;

  const [only] = copies;
  if (only && copies.length === 1) {
    if (died) return new Map([[only, death()]]);
    if (succeeded(finished))
      return new Map([[only, seen[0]?.status === 'SKIP' ? { kind: 'skipped' } : passed(only)]]);
    const output = Array.from(log.subtests.values(), (subtest) => subtest.output).join('');
    return new Map([[only, { kind: 'failed', message: cleanMessage(output) || describeCrash(finished) }]]);
  }

  // A failure that no subtest owns could be any fixture's.
  const blameless = seen.every(({ status }) => status === 'PASS' || status === 'SKIP');
  if (blameless && (died || !succeeded(finished))) return new Map();
  const outcomes = new Map<T, Outcome>();
  const running = seen.filter(({ status }) => status === undefined);
  for (const { copy, status, output } of seen) {
    if (status === 'PASS') outcomes.set(copy, passed(copy));
    else if (status === 'SKIP') outcomes.set(copy, { kind: 'skipped' });
    // A panic reports its subtest as failed before it ends the process, so after a death failures run again.
    else if (status === 'FAIL' && !died)
      outcomes.set(copy, { kind: 'failed', message: cleanMessage(output) });
    // The limit on output is shared, so the fixture that crossed it need not be the one that used it up.
    else if (status === undefined && running.length === 1 && died && ending.kind !== 'overflow')
      outcomes.set(copy, death());
  }
  return outcomes;
}

function describeCrash(finished: Finished): string {
  const panic = finished.stderr.search(/^(panic|fatal error): /m);
  if (panic !== -1) return finished.stderr.slice(panic).split('\n', CRASH_LINES).join('\n');
  return `the test binary ${describeEnding({ ...finished, stdout: '' })}`;
}
