import { setImmediate as nextTurn } from 'node:timers/promises';
import * as vscode from 'vscode';
import { ChangesView } from './changes-view';
import { registerCommands } from './commands';
import { keepContextKeys } from './context-keys';
import { dimMaskedSpans } from './dimming';
import { followFixes } from './fixes';
import { showMarks } from './marks';
import { registerPlayers } from './player';
import { registerReadingCommands } from './reading';
import { provideTranscripts } from './run-texts';
import { Runs } from './runs';
import { Server } from './server';
import { Tree } from './tree';

/** For the extension's own tests. It is not a stable interface. */
export interface Retake {
  controller: vscode.TestController;
  runs: Runs;
  changes: ChangesView;
}

let running: Server | undefined;

export async function activate(context: vscode.ExtensionContext): Promise<Retake> {
  await nextTurn();
  const { loadClientLibrary } = await import('./language-client');
  const library = await loadClientLibrary();
  await nextTurn();
  const server = (running = new Server(library, context.asAbsolutePath('dist/server.js')));
  const controller = vscode.tests.createTestController('retake', 'Retake');
  const tree = new Tree(controller, server);
  const runs = new Runs(controller, tree, server);
  const changes = new ChangesView(server);
  context.subscriptions.push(
    server,
    controller,
    tree,
    changes,
    showMarks(server),
    dimMaskedSpans(server),
    registerReadingCommands(server, tree),
    registerPlayers(server, tree, context.extensionUri),
    provideTranscripts(server),
    keepContextKeys(server, tree),
    followFixes(runs),
    registerCommands(server, tree, runs, changes),
  );
  await server.start();
  // Answered after the first search, so a command that activated the extension finds the fixtures listed.
  await server.ask('retake/commandLines', { paths: [] });
  await vscode.commands.executeCommand('setContext', 'retake.active', true);
  return { controller, runs, changes };
}

export function deactivate(): Promise<void> | undefined {
  return running?.stop();
}
