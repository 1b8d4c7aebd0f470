import path from 'node:path';
import { counted, visible } from '../base/display';
import { withPool } from '../engine/pool';
import { problemsOf } from '../engine/targets';
import { watchFixtures, type Round } from '../engine/watch/watch';
import { readSource } from '../os/disk';
import { removeKeptFolder } from '../os/kept-folders';
import { nothingWatched } from '../project/watched';
import { coloursFor, printError } from './output';
import { replayWithProgress, type ReplayOptions } from './replaying';
import { stopSignal } from './stop-signal';
import { absoluteTargets, findTargets, shownPath, type Targets } from './targets';
import { changedPaths, printProblems, printText } from './text-report';

const MAX_NAMES = 3;
const IDLE = 'Watching for changes. Ctrl-C stops.';

const colours = coloursFor(process.stdout);

/** Ends only when it is stopped, and returns the status for that. */
export async function watch(paths: readonly string[], options: ReplayOptions): Promise<number> {
  const { jobs, verbose = false } = options;
  const stop = stopSignal();
  /** Only the latest of each fixture, or a long watch would fill the disk. */
  const keptFolders = new Map<string, string | undefined>();

  let seconds = 0;
  await withPool(jobs, (pool) =>
    watchFixtures(absoluteTargets(paths), {
      signal: stop,
      search: () => findTargets(paths),
      async replay({ projects }, fixtures, changed, signal) {
        if (changed.length > 0)
          say(
            colours.cyan(`\n${listed(changed)} changed: replaying ${counted(fixtures.length, 'fixture')}.`),
          );
        const start = performance.now();
        const results = await replayWithProgress({ projects, fixtures }, pool, { ...options, signal });
        for (const { path, kept } of results.filter(({ cutShort }) => !cutShort)) {
          const earlier = keptFolders.get(path);
          if (earlier !== undefined) removeKeptFolder(earlier);
          keptFolders.set(path, kept);
        }
        seconds = (performance.now() - start) / 1000;
        return results.sort((a, b) => (a.path < b.path ? -1 : 1));
      },
      onRound: (round) => report(round, paths, seconds, verbose),
      isReport: (file) => !process.stdout.isTTY && endsIdle(file),
    }),
  );
  return stop.reason as number;
}

function report(round: Round<Targets>, paths: readonly string[], seconds: number, verbose: boolean): void {
  const { found, results, outdatedBy, ownOutput, stillFailing } = round;
  const outdated = colours.yellow(`Outdated: ${listed(outdatedBy)} changed during this run.`);
  if (ownOutput.length > 0)
    say(
      `Taken for the build's output, since two runs in a row wrote it: ${listed(ownOutput)}. If you edited it, save it again.`,
    );
  for (const root of round.unwatched) say(colours.yellow(nothingWatched(`"${visible(shownPath(root))}"`)));
  if (round.continues) {
    say(outdated);
    return;
  }

  const problems = problemsOf(found, results);
  // A suggested bless must not reach fixtures that this round did not show.
  const shown = results.length === found.fixtures.length ? paths : changedPaths(results);
  if (results.length > 0) printText({ paths: shown, results, problems, seconds, verbose });
  else printProblems(problems);
  if (found.complaint) printError(found.complaint);
  if (stillFailing.length > 0) say(colours.red(`Not replayed, and failed before: ${listed(stillFailing)}`));
  if (outdatedBy.length > 0)
    say(
      `${outdated} That keeps happening. If the build writes there, have git ignore it, or name only the sources under "watch".`,
    );
  say(colours.dim(IDLE));
}

/** Through `tee`, only its content tells a file for this command's output. */
function endsIdle(file: string): boolean {
  const source = readSource(file);
  return source.ok && source.value.text.endsWith(`${colours.dim(IDLE)}\n`);
}

/** A folder that went is left out where its files are named. */
function listed(paths: readonly string[]): string {
  const folders = new Set(paths.map((each) => path.dirname(each)));
  const files = paths.filter((each) => !folders.has(each));
  const names = files.slice(0, MAX_NAMES).map((file) => visible(shownPath(file)));
  return names.join(', ') + (files.length > MAX_NAMES ? ` and ${files.length - MAX_NAMES} more` : '');
}

function say(line: string): void {
  process.stdout.write(`${line}\n`);
}
