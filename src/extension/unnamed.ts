import * as vscode from 'vscode';
import type { FixtureGlob } from '../server/protocol';
import { counted } from './changes-tree';
import { mayExecute, nameOf, notify, notifyFailure, notifyRefusals, withoutIcons } from './notices';
import type { Server } from './server';

const OFFERED = 'offeredTranscripts';

/** Tells of the transcripts that no config names, once in the life of a workspace. */
export async function offerTranscriptsOnce(server: Server, state: vscode.Memento): Promise<void> {
  if (!vscode.workspace.isTrusted || state.get(OFFERED)) return;
  const paths = (await server.ask('retake/unnamed', {})).flatMap((each) => each.paths);
  const [first] = paths;
  if (first === undefined) return;
  await state.update(OFFERED, true);
  const found = paths.length === 1 ? nameOf(first) : `${paths.length} cram or Markdown files`;
  notify('info', `Retake can run the commands in ${found} as tests. Nothing runs until you add a file.`, {
    'Choose Files to Add': () => addTranscripts(server).catch(notifyFailure),
  });
}

/** For a file that the user has just recorded, or tried to use. Returns whether it is such a transcript. */
export async function offerTranscript(server: Server, path: string): Promise<boolean> {
  const globs = await server.ask('retake/unnamed', { path });
  const [first] = globs;
  if (!first) return false;
  notify('info', `${nameOf(path)} is a test only once "fixtures" in retake.jsonc names it.`, {
    [`Add "${first.glob}"`]: () => name(server, globs).catch(notifyFailure),
  });
  return true;
}

export async function addTranscripts(server: Server): Promise<void> {
  if (!mayExecute()) return;
  const globs = await server.ask('retake/unnamed', { search: true });
  if (globs.length === 0) {
    notify('info', 'There is no cram file, and no Markdown file with a "console" block, left to add.');
    return;
  }
  const isOneProject = new Set(globs.map(({ root }) => root)).size === 1;
  const chosen = await vscode.window.showQuickPick(
    globs.map((each) => ({
      ...each,
      label: withoutIcons(each.glob),
      description:
        counted(each.paths.length, 'file') + (isOneProject ? '' : ` in ${withoutIcons(nameOf(each.root))}`),
      picked: each.isSuggested,
    })),
    {
      title: 'Add to "fixtures" in retake.jsonc',
      placeHolder: 'A replay runs every command in these files',
      canPickMany: true,
      ignoreFocusOut: true,
    },
  );
  if (chosen?.length) await name(server, chosen);
}

async function name(server: Server, globs: FixtureGlob[]): Promise<void> {
  if (!mayExecute()) return;
  const { configs, refused } = await server.ask('retake/name', { globs });
  notifyRefusals('Not added', refused);
  for (const config of configs)
    notify('info', `Added the transcripts to "fixtures" in ${nameOf(config)}.`, {
      'Show Tests': () => vscode.commands.executeCommand('workbench.view.testing.focus'),
      'Open the Config': () => vscode.window.showTextDocument(vscode.Uri.file(config)),
    });
}
