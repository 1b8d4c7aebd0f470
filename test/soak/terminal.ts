import { spawn, spawnSync } from 'node:child_process';
import { availableParallelism } from 'node:os';
import { retakeJson, type JsonResult } from '../support/cli';
import type { TestProject } from '../support/project';
import { serveModel } from './model-stream';
import { piSession, recordSession, SESSION_FILE, SESSIONS, type Session } from './terminal-sessions';

/** Ends when its stdin does, so it cannot outlive a soak that is killed. */
const BUSY_LOOP = `process.stdin.on('end', process.exit).resume();
(function spin() { for (const end = Date.now() + 100; Date.now() < end; ); setImmediate(spin); })();`;

/**
 * Records a terminal session of each program, and replays it `replays` times in a row while every core is busy.
 * RETAKE_SOAK_PI is the path of an installed `pi`, and RETAKE_SOAK_ONLY a part of one session's name.
 * True if all that ran passed every time.
 */
export async function soakTerminal(replays = 100): Promise<boolean> {
  const { RETAKE_SOAK_PI: pi, RETAKE_SOAK_ONLY: only = '' } = process.env;
  if (!pi) console.log('Pi: not run. Set RETAKE_SOAK_PI to the path of an installed "pi".');
  const model = await serveModel('cat note.txt', 'The note says to buy milk.');
  const sessions = [...SESSIONS, ...(pi ? [piSession(pi, model.url)] : [])].filter(({ name }) =>
    name.includes(only),
  );
  const recorded = new Map<Session, TestProject>();
  try {
    for (const session of sessions) {
      if (spawnSync('sh', ['-c', 'command -v "$0"', session.program]).status === 0)
        recorded.set(session, await recordSession(session));
      else console.log(`${session.name}: not run. "${session.program}" is not installed.`);
    }
  } finally {
    model.close();
  }

  const load = Array.from({ length: availableParallelism() }, () =>
    spawn(process.execPath, ['-e', BUSY_LOOP], { stdio: ['pipe', 'ignore', 'ignore'] }),
  );
  try {
    let allPassed = recorded.size > 0;
    for (const [{ name }, project] of recorded)
      allPassed = report(name, await replay(project, replays), replays) && allPassed;
    return allPassed;
  } finally {
    for (const child of load) child.kill();
  }
}

async function replay(project: TestProject, count: number): Promise<JsonResult[]> {
  const text = project.read(SESSION_FILE);
  project.write(
    Object.fromEntries(Array.from({ length: count }, (_, index) => [`copies/${index}.session.json`, text])),
  );
  return (await retakeJson(project, ['run', 'copies', '--jobs', '1'])).results;
}

function report(name: string, results: readonly JsonResult[], replays: number): boolean {
  const failed = results.filter(({ verdict }) => verdict !== 'passed');
  const times = results.map(({ durationMs }) => durationMs).sort((a, b) => a - b);
  const [median = 0, slowest = 0] = [times[times.length >> 1], times.at(-1)];
  console.log(
    `${name}: ${results.length - failed.length} of ${replays} passed, median ${median} ms, slowest ${slowest} ms`,
  );
  for (const { verdict, reason, diff } of failed.slice(0, 3)) console.log(`${verdict}: ${reason}\n${diff}`);
  return results.length === replays && failed.length === 0;
}
