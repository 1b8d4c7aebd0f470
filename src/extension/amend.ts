import * as vscode from 'vscode';
import { mayExecute, namesOf, notify, notifyFailure, notifyRefusals, undoButton } from './notices';
import type { Runs } from './runs';
import type { Server } from './server';

/** A dialog does not scroll. With more, the whole preview opens beside it. */
const DIALOG_LINES = 16;

export async function amend(server: Server, runs: Runs, paths: string[]): Promise<void> {
  if (!mayExecute()) return;
  const plan = await withProgress('Comparing requests', server.ask('retake/previewAmend', { paths }));
  notifyRefusals('Not amended', plan.refused);
  if (plan.paths.length === 0) {
    if (plan.refused.length === 0) notify('info', 'No recorded request has changed.');
    return;
  }
  const { preview, warning } = plan;
  const long = preview.length > DIALOG_LINES;
  if (long)
    await vscode.window.showTextDocument(
      await vscode.workspace.openTextDocument({ content: preview.join('\n') }),
    );
  const lines = long ? preview.filter((line) => !line.startsWith(' ')).slice(0, DIALOG_LINES) : preview;
  const answer = await vscode.window.showWarningMessage(
    `Update the recorded requests of ${plan.paths.length === 1 ? 'this fixture' : namesOf(plan.paths)}?`,
    { modal: true, detail: `${lines.join('\n')}\n\n${warning}` },
    'Update',
  );
  if (answer) await write(server, runs, plan.id, false);
}

async function write(server: Server, runs: Runs, id: number, allowChanged: boolean): Promise<void> {
  const summary = await withProgress('Updating requests', server.ask('retake/amend', { id, allowChanged }));
  const { amended, changed, refused } = summary;
  notifyRefusals('Not amended', refused);
  if (amended.length > 0) notify('info', `Updated the requests of ${namesOf(amended)}.`, undoButton(summary));
  if (changed.length > 0) {
    notify(
      'warning',
      `Not amended: ${namesOf(changed)}, because the printed text has changed too. Record again, or update the requests all the same and then bless.`,
      { 'Update Anyway': () => write(server, runs, id, true).catch(notifyFailure) },
    );
  }
  await runs.replay(amended);
}

function withProgress<T>(title: string, work: Promise<T>): Thenable<T> {
  return vscode.window.withProgress({ location: vscode.ProgressLocation.Window, title }, () => work);
}
