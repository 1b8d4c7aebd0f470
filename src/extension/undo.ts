import * as vscode from 'vscode';
import { HISTORY_COMMAND, type ChangeRef } from '../server/protocol';
import { mayExecute, nameOf, namesOf, notify, notifyRefusals, undoButton, withoutIcons } from './notices';
import { closeDiffs } from './run-texts';
import type { Runs } from './runs';
import type { Server } from './server';

const NAMES_SHOWN = 5;
const HISTORY_BUTTON = { 'Show History': () => vscode.commands.executeCommand(HISTORY_COMMAND) };

export async function undo(server: Server, runs: Runs, { change }: ChangeRef): Promise<void> {
  if (!mayExecute()) return;
  const summary = await server.ask('retake/undo', { change });
  const { title, restored, toReplay, removed, copy = '', refused } = summary;
  notifyRefusals('Not restored', refused, HISTORY_BUTTON);
  const redo = undoButton(summary, 'Redo');
  if (restored.length > 0) notify('info', `Restored ${namesOf(restored)}.`, redo);
  else if (removed.length > 0)
    notify('info', `Deleted the new recording ${namesOf(removed)}. A copy is kept at ${copy}.`, redo);
  else if (title === undefined && change === undefined) notify('info', 'Retake has no change to undo.');
  else if (title === undefined)
    notify('info', 'That change has been undone, or is no longer in the history.', HISTORY_BUTTON);
  await Promise.all([closeDiffs(restored, 'renewal'), runs.replay(toReplay)]);
}

export async function pickChange(server: Server): Promise<ChangeRef | undefined> {
  const entries = await server.ask('retake/history', {});
  if (entries.length === 0) {
    notify('info', 'Retake has no change to undo.');
    return undefined;
  }
  const items = entries.map(({ change, title, paths, time }) => ({
    change,
    label: withoutIcons(title),
    description: new Date(time).toLocaleTimeString(),
    detail:
      paths.length > 1
        ? withoutIcons(
            paths.slice(0, NAMES_SHOWN).map(nameOf).join(', ') + (paths.length > NAMES_SHOWN ? ', …' : ''),
          )
        : undefined,
  }));
  return vscode.window.showQuickPick(items, { title: 'Retake History', placeHolder: 'The change to undo' });
}
