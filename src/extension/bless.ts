import * as vscode from 'vscode';
import type { Choice } from '../server/protocol';
import { mayExecute, namesOf, notify, notifyError, notifyRefusals, undoButton } from './notices';
import { closeDiffs, openDifferences } from './run-texts';
import type { Runs } from './runs';
import type { Server } from './server';

export async function bless(server: Server, runs: Runs, choice: Choice): Promise<void> {
  if (!mayExecute()) return;
  const summary = await vscode.window.withProgress(
    { location: vscode.ProgressLocation.Window, title: 'Blessing' },
    () => server.ask('retake/bless', choice),
  );
  const { blessed, refused, unseen } = summary;
  notifyRefusals('Not blessed', refused);
  if (blessed.length > 0) {
    const rest =
      unseen.length > 0
        ? ` ${namesOf(unseen)} had no current result, and will be replayed for you to review.`
        : '';
    notify('info', `Blessed ${namesOf(blessed)}.${rest}`, undoButton(summary));
  }
  const [reports] = await Promise.all([
    runs.replay(blessed.length > 0 ? [...blessed, ...unseen] : choice.paths),
    closeDiffs(blessed, 'result'),
  ]);
  const errored = reports.filter((report) => report.verdict === 'errored' && !blessed.includes(report.path));
  const error =
    choice.paths.length > 0 ? errored[0]?.messages[0] : await server.ask('retake/configFault', {});
  if (error) notifyError('Not blessed', error);
  if (blessed.length > 0) return;

  const changed = reports.filter(({ verdict }) => verdict === 'changed');
  const failed = reports.filter(({ verdict }) => verdict === 'diverged' || verdict === 'unstable');
  if (changed[0]) await openDifferences(changed[0]);
  if (refused.length > 0) return;
  notifyRefusals(
    'Not blessed',
    failed.map((report) => ({ path: report.path, reason: `it is ${report.verdict}: ${report.reason}` })),
  );
  if (changed.length > 0)
    notify(
      'info',
      `Nothing was written. Review the new text of ${namesOf(changed.map(({ path }) => path))}, then bless it.`,
    );
  else if (!error && failed.length === 0) notify('info', 'Nothing to bless.');
}
