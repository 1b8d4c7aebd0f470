import { createRequire } from 'node:module';
import type { Command } from 'commander';
import { statOf } from '../os/disk';

export function addCommand(program: Command): void {
  program
    .command('mcp')
    .summary('let a coding agent record, replay and bless, over MCP')
    .description(
      'Start a Model Context Protocol server on stdin and stdout. Its tools record, replay, diff, bless and check.',
    )
    .argument('[folder]', 'the folder that paths start from', '.')
    .action((folder: string) => {
      if (!statOf(folder)?.isDirectory()) throw new Error(`"${folder}" is not a folder. Name the project's.`);
      process.chdir(folder);
      // The server is a bundle of its own, so that no other command pays for loading it.
      createRequire(__filename)('./mcp.js');
    });
}
