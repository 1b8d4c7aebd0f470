import { setImmediate as nextTurn } from 'node:timers/promises';
import * as vscode from 'vscode';
import { ChangesView } from './changes-view';
import { registerCommands } from './commands';
import { keepContextKeys } from './context-keys';
import { Debug } from './debug';
import { dimMaskedSpans } from './dimming';
import { followFixes } from './fixes';
import { setLanguages } from './languages';
import { createCoverageProfile } from './line-coverage';
import { showMarks } from './marks';
import { registerMcpServers } from './mcp';
import { notifyFailure } from './notices';
import { replayOnSave } from './on-save';
import { registerPlayers } from './player';
import { registerReadingCommands } from './reading';
import { provideTranscripts } from './run-texts';
import { Runs } from './runs';
import { Server } from './server';
import { registerShells } from './shell';
import { Tree } from './tree';
import { offerTranscriptsOnce } from './unnamed';

/** For the extension's own tests. It is not a stable interface. */
export interface Retake {
  readonly controller: vscode.TestController;
  runs: Runs;
  debug: Debug;
  changes: ChangesView;
}

let running: Server | undefined;

export async function activate(context: vscode.ExtensionContext): Promise<Retake> {
  await nextTurn();
  const { loadClientLibrary } = await import('./language-client');
  const library = await loadClientLibrary();
  await nextTurn();
  const server = (running = new Server(library, context.asAbsolutePath('dist/server.js')));
  const tree = new Tree(server);
  const runs = new Runs(tree, server);
  const debug = new Debug(tree, server, runs);
  const changes = new ChangesView(server);
  let coverage: vscode.TestRunProfile | undefined;
  const offer = () => void offerTranscriptsOnce(server, context.workspaceState).catch(notifyFailure);
  context.subscriptions.push(
    server,
    tree,
    changes,
    debug,
    // A workspace may have started the extension with nothing but Perl's tests.
    server.on('retake/inUse', () => {
      runs.profile();
      debug.profile();
      coverage ??= createCoverageProfile(tree, runs, server);
      void vscode.commands.executeCommand('setContext', 'retake.active', true);
    }),
    vscode.workspace.onDidGrantWorkspaceTrust(offer),
    setLanguages(server, tree),
    showMarks(server),
    dimMaskedSpans(server),
    registerReadingCommands(server, tree),
    registerPlayers(server, tree, runs, context.extensionUri),
    provideTranscripts(server),
    keepContextKeys(server, tree),
    followFixes(runs),
    registerMcpServers(context),
    replayOnSave(server, tree, runs),
    registerShells(server, tree, runs),
    registerCommands(server, tree, runs, changes),
  );
  await server.start();
  // Answered after the first search, so a command that activated the extension finds the fixtures listed.
  await server.ask('retake/summaries', { paths: [] });
  offer();
  return {
    get controller() {
      return tree.controller;
    },
    runs,
    debug,
    changes,
  };
}

export function deactivate(): Promise<void> | undefined {
  return running?.stop();
}
