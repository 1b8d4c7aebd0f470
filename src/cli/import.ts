import path from 'node:path';
import type { Command } from 'commander';
import { importTraffic } from '../engine/import';
import { withPool } from '../engine/pool';
import { ConsolePerson } from './person';
import { openProjects, shownPath } from './targets';

const HELP = `
Examples:
  retake import live.wire.jsonl live.session.json -- node talk.mjs
  retake import turns.json agent.session.json --peer model -- ./agent "fix the test"`;

export function addCommand(program: Command): void {
  program
    .command('import')
    .summary('make a fixture from a wire log or a model transcript')
    .description(
      'Run a command while a peer serves it the traffic of a WebSocket wire log or of a model transcript, and save the run as a fixture. No upstream is contacted.',
    )
    .usage('TRAFFIC FIXTURE [options] -- COMMAND...')
    .argument('<traffic>', 'a wire log (JSON Lines) or a model transcript (JSON)')
    .argument('<fixture>', 'the fixture to make')
    .argument('<command...>', 'the command to run')
    .option('--peer <name>', 'the peer that serves it, if the config has several')
    .addHelpText('after', HELP)
    .action(async (from: string, fixture: string, args: string[], { peer }: { peer?: string }) => {
      const person = new ConsolePerson(true);
      const target = path.resolve(fixture);
      const command = { args, cwd: process.cwd(), env: {}, files: [], outputs: [] };
      const request = { ...command, trafficFile: path.resolve(from), target, peer };
      const refusal = await withPool(1, (pool) => importTraffic(request, openProjects(), pool, person));
      if (refusal) process.exitCode = person.refuse(`${shownPath(target)}: not imported: ${refusal}`);
      else person.say(`Saved ${shownPath(target)}`);
    });
}
