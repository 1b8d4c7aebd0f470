import { Option, type Command } from 'commander';
import type { Problem } from '../base/source';
import type { Result } from '../compare/result';
import { withPool, type Pool } from '../engine/pool';
import { problemsOf } from '../engine/targets';
import { annotationLines } from './annotations';
import { EXIT, EXIT_BY_VERDICT, worstOf } from './exit-status';
import { printJson } from './json-report';
import { checkJunitFile, writeJunit } from './junit';
import { JSON_FLAG, parseOutputPath, replayCommand } from './options';
import { printError, printLines } from './output';
import { replayWithProgress, type ReplayOptions } from './replaying';
import { inShard, parseShard, type Shard } from './shard';
import { stopSignal } from './stop-signal';
import { findTargets, type Targets } from './targets';
import { changedPaths, printProblems, printText } from './text-report';

export interface RunFlags extends ReplayOptions {
  shard?: Shard;
  junit?: string;
  markdown?: string;
  artifacts?: string;
  coverage?: boolean;
  coverageFile?: string;
  github?: boolean;
  watch?: boolean;
}

export function addCommand(program: Command): void {
  replayCommand(program, 'run', run)
    .summary('replay fixtures and show what changed')
    .description('Replay fixtures and show each distinct change once. It never writes a fixture.')
    .option(...JSON_FLAG)
    .addOption(
      new Option(
        '-w, --watch',
        'replay again when a fixture, the config or a watched source changes',
      ).conflicts(['json', 'junit', 'markdown', 'shard', 'github', 'artifacts', 'coverage', 'coverageFile']),
    )
    .option('--shard <I/N>', 'replay only the Ith of N parts of the fixtures', parseShard)
    .option('--bail', 'stop at the first failure, and skip the rest')
    .option('--keep', 'keep the scratch folder of each fixture that fails')
    .option('--no-build', 'skip the config\'s "build"')
    .option('--junit <file>', 'also write a JUnit report', parseOutputPath)
    .option('--markdown <file>', 'also write a report for a pull request', parseOutputPath)
    .option('--artifacts <folder>', "also write each flow's video, key frames and player", parseOutputPath)
    .option('--coverage', 'also write the lines that the fixtures reach to coverage/lcov.info')
    .option('--coverage-file <file>', 'the same, to another LCOV file', parseOutputPath)
    .option('--github', 'also print GitHub annotations (default: in GitHub Actions)')
    .addHelpText(
      'after',
      '\nExamples:\n  retake run\n  retake run sessions/help.session.json\n  retake run --json > results.json\n  retake run --shard 2/4 --junit retake.xml',
    );
}

function run(paths: readonly string[], flags: RunFlags): Promise<number> {
  return withPool(flags.jobs, (pool) => {
    if (!flags.watch) pool.startEarly();
    return runIn(pool, paths, flags);
  });
}

async function runIn(pool: Pool, paths: readonly string[], flags: RunFlags): Promise<number> {
  const { shard, verbose = false } = flags;
  const targets = findTargets(paths);
  if (flags.junit !== undefined) await checkJunitFile(flags.junit, targets);
  const writeMarkdown =
    flags.markdown === undefined
      ? undefined
      : (await import('./markdown-file')).openMarkdownFile(flags.markdown, targets, flags.junit);
  const artifacts =
    flags.artifacts === undefined
      ? undefined
      : new (await import('../engine/artifacts/write')).ArtifactsWriter(flags.artifacts, targets.projects);
  const lcov =
    flags.coverage || flags.coverageFile !== undefined
      ? new (await import('./line-coverage')).LcovFile(targets, flags.coverageFile, flags.junit)
      : undefined;
  if (targets.complaint) {
    lcov?.empty();
    annotate([], targets.problems, flags);
    if (flags.json) printJson([], targets.problems);
    else printProblems(targets.problems);
    printError(targets.complaint);
    // Or an earlier run's report would stand for this one.
    if (flags.junit !== undefined) writeJunit(flags.junit, []);
    writeMarkdown?.({ results: [], problems: targets.problems, complaint: targets.complaint, shard });
    return EXIT.errored;
  }
  if (flags.watch) return (await import('./watch')).watch(paths, flags);

  const own: Targets = shard
    ? { ...targets, fixtures: inShard(targets.fixtures, shard, targets.projects) }
    : targets;
  const signal = stopSignal();
  const results = await replayWithProgress(own, pool, { ...flags, signal, artifacts });

  const problems = problemsOf(targets, results);
  annotate(results, problems, flags);
  if (flags.json) {
    printJson(results, problems);
  } else if (shard && results.length === 0) {
    printProblems(problems);
    process.stdout.write(`Shard ${shard.index}/${shard.count} has no fixtures.\n`);
  } else {
    const shown = shard ? changedPaths(results) : paths;
    printText({ paths: shown, results, problems, seconds: process.uptime(), verbose });
  }
  if (flags.junit !== undefined) writeJunit(flags.junit, results);
  writeMarkdown?.({ results, problems, shard, wasCancelled: signal.aborted });

  const measured = await lcov?.measure(results, pool, { ...flags, signal });

  if (signal.aborted) return signal.reason as number;
  if (measured === EXIT.errored) return measured;
  if (targets.problems.length > 0 || artifacts?.hasFailed) return EXIT.errored;
  return worstOf(results.map(({ verdict }) => EXIT_BY_VERDICT[verdict]));
}

/** GitHub reads workflow commands from either stream. */
function annotate(results: readonly Result[], problems: readonly Problem[], flags: RunFlags): void {
  if (!flags.github && process.env.GITHUB_ACTIONS !== 'true') return;
  printLines(annotationLines(results, problems), flags.json ? process.stderr : process.stdout);
}
