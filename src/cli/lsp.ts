import { createRequire } from 'node:module';
import type { Command } from 'commander';

export function addCommand(program: Command): void {
  program
    .command('lsp')
    .summary('serve diagnostics, replay and bless to any LSP editor')
    .description('Start the language server. Its commands are retake.replay, retake.bless and retake.undo.')
    .requiredOption('--stdio', 'speak LSP on stdin and stdout')
    .option('--clientProcessId <pid>', 'exit when this process does')
    // The server is a bundle of its own, so that no other command pays for loading it. It reads these flags itself.
    .action(() => void createRequire(__filename)('./server.js'));
}
