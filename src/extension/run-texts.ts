import path from 'node:path';
import * as vscode from 'vscode';
import { COMMANDS, type Report, type Side } from '../server/protocol';
import type { Server } from './server';

const SCHEME = 'retake-transcript';
/** package.json gives this ending its language. */
const ENDING = '.retake-transcript';

const DIFFS = {
  result: ['expected', 'actual', 'recorded ↔ replayed'],
  replays: ['expected', 'actual', 'first ↔ second replay'],
  renewal: ['old', 'new', 'old ↔ new recording'],
} as const;

export function transcriptUri(fixture: string, side: Side): vscode.Uri {
  return vscode.Uri.file(fixture + ENDING).with({ scheme: SCHEME, query: side });
}

/** The fixture that `uri` is, or is a transcript of. */
export function fixtureOf(uri: vscode.Uri): string {
  return uri.scheme === SCHEME ? uri.with({ scheme: 'file' }).fsPath.slice(0, -ENDING.length) : uri.fsPath;
}

export function provideTranscripts(server: Server): vscode.Disposable {
  const changed = new vscode.EventEmitter<vscode.Uri>();
  return vscode.Disposable.from(
    changed,
    vscode.workspace.registerTextDocumentContentProvider(SCHEME, {
      onDidChange: changed.event,
      provideTextDocumentContent: async (uri) =>
        (await server.ask('retake/transcript', { path: fixtureOf(uri), side: uri.query as Side })) ??
        'This diff is out of date. Replay the fixture to see how it stands.\n',
    }),
    server.on('retake/fixtureStates', () => {
      for (const { uri } of vscode.workspace.textDocuments) if (uri.scheme === SCHEME) changed.fire(uri);
    }),
  );
}

export async function openDiff(fixture: string, diff: keyof typeof DIFFS): Promise<void> {
  const [left, right, title] = DIFFS[diff];
  const sides = [transcriptUri(fixture, left), transcriptUri(fixture, right)];
  await vscode.commands.executeCommand('vscode.diff', ...sides, `${path.basename(fixture)} (${title})`, {
    preview: diff !== 'renewal',
  });
}

/** What differs in a result: as a diff, or in the player if it is a picture. */
export async function openDifferences({ path: file, verdict, hasPictures }: Report): Promise<void> {
  if (hasPictures) await vscode.commands.executeCommand(COMMANDS.play, vscode.Uri.file(file));
  else await openDiff(file, verdict === 'unstable' ? 'replays' : 'result');
}

export async function closeDiffs(fixtures: readonly string[], diff: keyof typeof DIFFS): Promise<void> {
  const tabs = vscode.window.tabGroups.all.flatMap((group) => group.tabs);
  const showsOne = ({ input }: vscode.Tab) =>
    input instanceof vscode.TabInputTextDiff &&
    input.modified.scheme === SCHEME &&
    input.modified.query === DIFFS[diff][1] &&
    fixtures.includes(fixtureOf(input.modified));
  await vscode.window.tabGroups.close(tabs.filter(showsOne), true);
}
