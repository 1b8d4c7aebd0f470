import * as vscode from 'vscode';
import type { CallAnswer, CallQuestion } from '../server/protocol';
import {
  mayExecute,
  namesOf,
  notify,
  notifyFailure,
  notifyRefusals,
  undoButton,
  withoutIcons,
  withoutLinks,
} from './notices';
import type { Runs } from './runs';
import type { Server } from './server';

/** A dialog does not scroll. With more, the whole preview opens beside it. */
const DIALOG_LINES = 16;

export async function amend(server: Server, runs: Runs, paths: string[], addCalls = false): Promise<void> {
  if (!mayExecute()) return;
  const answers: Record<string, CallAnswer | null> = {};
  const compare = () =>
    withProgress('Comparing requests', server.ask('retake/previewAmend', { paths, addCalls, answers }));
  let plan = await compare();
  while (plan.questions.length > 0) {
    for (const question of plan.questions) answers[question.id] = await answerTo(question);
    plan = await compare();
  }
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

/** Null if the user skips it. */
async function answerTo({ title, why, options, draft }: CallQuestion): Promise<CallAnswer | null> {
  if (options.length > 0) {
    const items = [
      ...options.map(({ id, origin, summary }) => ({
        id,
        label: withoutIcons(origin),
        detail: withoutIcons(summary),
      })),
      { id: undefined, label: 'Type a response…' },
    ];
    const picked = await vscode.window.showQuickPick(items, {
      title,
      placeHolder: why,
      ignoreFocusOut: true,
    });
    if (!picked) return null;
    if (picked.id !== undefined) return { option: picked.id };
  }
  const prompt = withoutLinks(`${why} Complete the response, as JSON.`);
  const response = await vscode.window.showInputBox({ title, prompt, value: draft, ignoreFocusOut: true });
  return response ? { response } : null;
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
