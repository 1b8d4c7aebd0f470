import { availableParallelism } from 'node:os';
import { Argument, Command, InvalidArgumentError } from 'commander';
import { soakFlows } from './flows';
import { soakFuzz } from './fuzz';
import { soakKills } from './kills';
import { whileBusy } from './load';
import { soakReplays } from './replays';
import { soakTerminal } from './terminal';

interface Options {
  scale: number;
  busy: number;
}

const scaled = (count: number, { scale }: Options) => Math.max(1, Math.round(count * scale));

const SOAKS: Record<string, (options: Options) => boolean | Promise<boolean>> = {
  kills: (options) => soakKills(scaled(1000, options)),
  replays: (options) => whileBusy(options.busy, () => soakReplays(scaled(10_000, options))),
  flows: (options) => whileBusy(options.busy, () => soakFlows(scaled(200, options))),
  fuzz: (options) => soakFuzz(scaled(10_000, options)),
  terminal: (options) => soakTerminal(scaled(100, options)),
};

function amount(text: string): number {
  if (!/^\d*\.?\d+$/.test(text)) throw new InvalidArgumentError('Give a number, such as 2 or 0.1.');
  return Number(text);
}

void new Command('npm run soak --')
  .addArgument(new Argument('[soaks...]', 'the soaks to run (default: all)').choices(Object.keys(SOAKS)))
  .option('--scale <factor>', 'multiplies the number of kills, replays and cases', amount, 1)
  .option(
    '--busy <count>',
    'processes that spin during "replays" and "flows"',
    amount,
    availableParallelism(),
  )
  .action(async (names: string[], options: Options) => {
    for (const [name, soak] of Object.entries(SOAKS)) {
      if (names.length > 0 && !names.includes(name)) continue;
      const started = performance.now();
      const held = await soak(options);
      console.log(
        `${name}: ${held ? 'held' : 'FAILED'}, in ${Math.round((performance.now() - started) / 1000)} s\n`,
      );
      if (!held) process.exitCode = 1;
    }
  })
  .parseAsync();
