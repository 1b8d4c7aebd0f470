import { once } from 'node:events';
import { constants } from 'node:os';
import path from 'node:path';
import type { Command } from 'commander';
import { excerpt, visible } from '../base/display';
import { inQuotes } from '../base/shell-words';
import { withPool } from '../engine/pool';
import { serveFixture, type Served } from '../engine/serve';
import type { Serving } from '../model/serving';
import { describeSystemError } from '../os/disk';
import { EXIT, EXIT_BY_VERDICT } from './exit-status';
import { printLines, refuse } from './output';
import { stopSignal } from './stop-signal';
import { openProjects, shownPath, shownPlace } from './targets';

const HELP = `
Exit status:
  0  the calls were as recorded; with a command, that command's own status
  1  a call was changed, extra or missing
  2  the fixture cannot be served

Examples:
  retake serve sync.session.json -- pytest tests/test_sync.py
  retake serve sync.session.json --json --stdin`;

const NOT_STARTED = -1;

interface Options {
  json?: boolean;
  stdin?: boolean;
}

export function addCommand(program: Command): void {
  program
    .command('serve')
    .summary("serve a fixture's peers to a test of your own")
    .description(
      "Answer calls from a fixture's recorded traffic, and refuse any other. With a command, run it with the peers' variables and stop when it exits. Otherwise print the addresses and variables, and stop at SIGINT or SIGTERM.",
    )
    .usage('FIXTURE [options] [-- COMMAND...]')
    .argument('<fixture>', 'the fixture whose traffic is served')
    .argument('[command...]', 'a command to run while it is served')
    .option('--json', 'print one line of JSON when the peers are ready, and one with the verdict')
    .option('--stdin', 'also stop when stdin closes')
    .addHelpText('after', HELP)
    .action(async (fixture: string, args: string[], options: Options) => {
      process.exitCode = await serve(path.resolve(fixture), args, options);
    });
}

async function serve(file: string, args: readonly string[], { json, stdin }: Options): Promise<number> {
  if (args.length > 0 && (json ?? stdin))
    return refuse('a command has stdin and stdout to itself. Leave out --json and --stdin, or the command.');
  const stopped = stopSignal();
  let status: number = EXIT.ok;
  const served = await withPool(1, (pool) =>
    serveFixture(file, process.cwd(), openProjects(), pool, async (serving, gaveUp) => {
      const signal = AbortSignal.any([stopped, gaveUp]);
      if (args.length > 0) status = await runCommand(args, serving, signal);
      else {
        printLines(json ? [JSON.stringify(serving)] : shellLines(serving));
        await untilStopped(signal, stdin);
      }
    }),
  );
  // The calls that such a command has not made would only hide the cause.
  if (status === NOT_STARTED) return EXIT.errored;
  report(file, served, json);
  return EXIT_BY_VERDICT[served.verdict] || status;
}

async function runCommand(
  [name = '', ...args]: readonly string[],
  { env }: Serving,
  signal: AbortSignal,
): Promise<number> {
  if (signal.aborted) return EXIT.errored;
  const variables = Object.entries(env).map(([key, value]) => [key, value ?? undefined] as const);
  const { default: spawn } = await import('cross-spawn');
  const child = spawn(name, args, {
    stdio: 'inherit',
    env: { ...process.env, ...Object.fromEntries(variables) },
  });
  signal.addEventListener('abort', () => child.kill());
  try {
    await once(child, 'exit');
    return child.signalCode ? 128 + constants.signals[child.signalCode] : (child.exitCode ?? EXIT.ok);
  } catch (error) {
    refuse(`cannot start "${excerpt(name)}": ${describeSystemError(error)}. Correct the command.`);
    return NOT_STARTED;
  }
}

async function untilStopped(signal: AbortSignal, orStdinEnds = false): Promise<void> {
  if (signal.aborted) return;
  await new Promise((resolve) => {
    signal.addEventListener('abort', resolve);
    if (orStdinEnds) process.stdin.on('end', resolve).on('error', resolve).resume();
  });
  if (orStdinEnds) process.stdin.destroy();
}

/** A POSIX shell can read them. The last says that no more will come. */
function shellLines({ peers, proxy, env }: Serving): string[] {
  const variables = Object.entries(env).filter(([name]) => /^[A-Za-z_]\w*$/.test(name));
  return [
    ...Object.entries(peers).map(([name, { url = '' }]) => `# peer ${name}: ${url}`),
    ...(proxy === undefined ? [] : [`# proxy: ${proxy}`]),
    ...variables.map(([name, value]) =>
      value === null ? `unset ${name}` : `export ${name}=${inQuotes(value)}`,
    ),
    '# ready',
  ];
}

function report(file: string, { verdict, reason, detail, problem, warnings }: Served, json = false): void {
  const place = problem ? shownPlace(problem) : shownPath(file);
  const lines = [
    ...warnings.map((warning) => `Warning: ${warning}`),
    `${verdict} ${place}: ${reason || 'the calls were as recorded'}`,
    ...(detail?.trimEnd().split('\n') ?? []).map((line) => `    ${line}`),
  ];
  printLines(lines.map(visible), process.stderr);
  const result = {
    verdict,
    reason: visible(reason),
    detail: detail && visible(detail),
    warnings: warnings.map(visible),
  };
  if (json) printLines([JSON.stringify(result)]);
}
