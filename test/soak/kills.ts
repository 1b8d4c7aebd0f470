import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { readdirSync, watch } from 'node:fs';
import { retake, startRetake } from '../support/cli';
import { shell, stdout } from '../support/fixtures';
import { until } from '../support/processes';
import { TestProject } from '../support/project';
import { roll } from './dice';

const COMMANDS = [['bless'], ['record', '--again', '--yes']];
const NAMES = ['a', 'b'].map((name) => `${name}.session.json`);
/** The comment makes a write long enough to be cut. */
const OLD = `// ${'.'.repeat(256 * 1024)}\n${shell('echo new', stdout('old\n'))}`;
const FIXTURES = Object.fromEntries(NAMES.map((name) => [name, OLD]));
/** The other kills come at any moment since the start, where few would meet a write. */
const AIMED_SHARE = 0.8;

/** A time since the start, or since the temp file of the given write appeared. */
interface Moment {
  ms: number;
  write?: number;
}

/** Kills `bless` and `record --again` `count` times in all. True if no fixture was damaged, and nothing was left. */
export async function soakKills(count: number): Promise<boolean> {
  const outcomes = await Promise.all(
    COMMANDS.map((command) => killRepeatedly(command, Math.ceil(count / COMMANDS.length))),
  );
  return outcomes.every(Boolean);
}

async function killRepeatedly(command: string[], count: number): Promise<boolean> {
  const [project, temp] = [TestProject.create(), TestProject.create().root];
  const [args, env] = [[...command, '--jobs', '1', '.'], { TMPDIR: temp }];
  const strays = () => readdirSync(project.root).filter((name) => !NAMES.includes(name));
  let { wholeMs } = await runUntil(project, args, env);
  let writeMs = 10;
  const renewed = timeless(project.read('a.session.json'));
  assert.match(renewed, /"new\\n"/);

  const tally = { kills: 0, inWrite: 0, old: 0, new: 0, damaged: 0, mostStrays: 0 };
  for (let round = 0; tally.kills < count; round++) {
    const [aimed, share] = [roll(...command, round, 'aim') < AIMED_SHARE, roll(...command, round)];
    const write = 1 + Math.floor(roll(...command, round, 'write') * NAMES.length);
    const moment = aimed ? { write, ms: share * writeMs } : { ms: share * wholeMs };
    const run = await runUntil(project, args, env, moment);
    const texts = NAMES.map((name) => project.read(name));
    // Disks and load vary, so the aim follows the rename: sooner after a kill that was late, else later.
    if (aimed) writeMs *= texts.filter((text) => text !== OLD).length >= write ? 0.75 : 1.15;
    if (!run.killed) {
      ({ wholeMs } = run);
      continue;
    }
    tally.kills++;
    if (strays().some((name) => name.startsWith(`.retake-${run.pid}-`))) tally.inWrite++;
    tally.mostStrays = Math.max(tally.mostStrays, strays().length);
    for (const text of texts) tally[text === OLD ? 'old' : timeless(text) === renewed ? 'new' : 'damaged']++;
    if (tally.kills % 100 === 0) console.error(command.join(' '), JSON.stringify(tally));
  }

  project.write(FIXTURES);
  const { status } = await retake(project, args, { env });
  const workers = () =>
    execFileSync('ps', ['-A', '-ww', '-o', 'args='], { encoding: 'utf8' })
      .split('\n')
      .filter((line) => line.includes(temp));
  // What is still there by then is counted below.
  await until(() => workers().length === 0).catch(() => undefined);
  const left = [strays(), readdirSync(temp), workers()].map(({ length }) => length);
  console.log(
    `${command.join(' ')}: ${tally.kills} kills, ${tally.inWrite} inside a write.`,
    `Fixtures: ${tally.old} old, ${tally.new} new, ${tally.damaged} damaged. At most ${tally.mostStrays} temp files.`,
    `Left after one more run: ${left[0]} temp files, ${left[1]} scratch folders, ${left[2]} workers.`,
  );
  return status === 0 && tally.damaged === 0 && tally.inWrite > 0 && left.every((length) => length === 0);
}

/** Runs the command on old fixtures, and kills it at the moment given, if it lasts that long. */
async function runUntil(
  project: TestProject,
  args: string[],
  env: NodeJS.ProcessEnv,
  moment?: Moment,
): Promise<{ killed: boolean; pid: number; wholeMs: number }> {
  project.write(FIXTURES);
  const started = performance.now();
  const { child, done } = startRetake(project, args, { env });
  const kill = () => child.kill('SIGKILL');
  let timer = moment && !moment.write ? setTimeout(kill, moment.ms) : undefined;
  const temps = new Set<string>();
  const watcher = watch(project.root, (_, name) => {
    if (!name?.startsWith(`.retake-${child.pid ?? 0}-`) || temps.has(name)) return;
    if (temps.add(name).size !== moment?.write) return;
    // A write may be over within one tick of a timer.
    if (moment.ms < 1) kill();
    else timer = setTimeout(kill, moment.ms);
  });
  const { status, stderr } = await done;
  watcher.close();
  clearTimeout(timer);
  assert.ok(status === null || status === 0, stderr);
  return {
    killed: child.signalCode === 'SIGKILL',
    pid: child.pid ?? 0,
    wholeMs: performance.now() - started,
  };
}

function timeless(text: string): string {
  return text.replace(/(?<="(?:time_ms|duration|clock_start_unix)": )\d+/g, '0');
}
