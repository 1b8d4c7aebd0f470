import * as vscode from 'vscode';
import { AMEND_COMMAND, COMMANDS } from '../server/protocol';
import type { Choice, Report } from '../server/protocol';
import { amend } from './amend';
import type { ChangesView } from './changes-view';
import { mayExecute, nameOf, namesOf, notify, notifyFailure, notifyRefusals, UNDO_BUTTON } from './notices';
import { recordAgain, recordSession } from './record';
import type { Runs } from './runs';
import type { Server } from './server';
import { targetOf } from './targets';
import { closeDiffs, openDiff } from './transcripts';
import type { Tree } from './tree';

export function registerCommands(
  server: Server,
  tree: Tree,
  runs: Runs,
  changes: ChangesView,
): vscode.Disposable {
  async function bless(choice: Choice): Promise<void> {
    if (!mayExecute()) return;
    const { blessed, refused, unseen } = await vscode.window.withProgress(
      { location: vscode.ProgressLocation.Window, title: 'Blessing' },
      () => server.ask('retake/bless', choice),
    );
    notifyRefusals('Not blessed', refused);
    if (blessed.length > 0) {
      const rest =
        unseen.length > 0
          ? ` ${namesOf(unseen)} had no current result, and will be replayed for you to review.`
          : '';
      notify('info', `Blessed ${namesOf(blessed)}.${rest}`, UNDO_BUTTON);
      await Promise.all([closeDiffs(blessed, 'result'), runs.replay([...blessed, ...unseen])]);
      return;
    }
    const changed = (await runs.replay(choice.paths)).filter((report) => report.verdict === 'changed');
    const [first] = changed;
    if (first) await openDiff(first.path, 'result');
    if (refused.length > 0) return;
    notify(
      'info',
      first
        ? `Nothing was written. Review the new text of ${namesOf(changed.map(({ path }) => path))}, then bless it.`
        : 'Nothing to bless.',
    );
  }

  async function showDiff(path: string): Promise<void> {
    const report: Report | undefined =
      (await server.ask('retake/report', { path })) ?? (await runs.replay([path]))[0];
    if (!report) return;
    if (report.hasDiff) await openDiff(path, report.verdict === 'unstable' ? 'replays' : 'result');
    else
      notify(
        'info',
        `${nameOf(path)} has no diff to show. Its verdict is ${report.verdict}${report.reason ? `: ${report.reason}` : '.'}`,
      );
  }

  async function undo(): Promise<void> {
    if (!mayExecute()) return;
    const { restored, removed, refused } = await server.ask('retake/undo', {});
    notifyRefusals('Not restored', refused);
    if (restored.length > 0) notify('info', `Restored ${namesOf(restored)}.`);
    else if (removed.length > 0) notify('info', `Deleted the new recording ${namesOf(removed)}.`);
    else if (refused.length === 0) notify('info', 'Retake has no change to undo.');
    await Promise.all([closeDiffs(restored, 'renewal'), runs.replay(restored)]);
  }

  const onTarget =
    (action: (paths: [string, ...string[]], choice: Choice) => Promise<unknown>) =>
    async (...args: unknown[]) => {
      const choice = targetOf(args);
      const [first, ...rest] = tree.fixturesAt(choice.paths);
      if (first === undefined)
        notify('info', 'This is not a fixture. Open one, or choose one in the Testing view.');
      else await action([first, ...rest], choice);
    };

  const handlers: Record<string, (...args: unknown[]) => Promise<void>> = {
    [COMMANDS.replay]: onTarget((paths) => runs.replay(paths)),
    [COMMANDS.bless]: onTarget((paths, choice) => bless({ ...choice, paths })),
    'retake.blessHunk': async () => {
      const { paths, selection } = changes.rowAtCursor() ?? { paths: [] };
      if (selection) await bless({ paths, selection });
      else notify('info', 'No change starts on this line. "Retake: Next Change" goes to one.');
    },
    [COMMANDS.showDiff]: onTarget(([path]) => showDiff(path)),
    'retake.blessAll': () => bless({ paths: tree.fixturesAt() }),
    'retake.record': () => recordSession(server, tree),
    'retake.recordTerminal': () => recordSession(server, tree, true),
    [COMMANDS.recordAgain]: onTarget((paths) => recordAgain(server, runs, paths)),
    [AMEND_COMMAND]: onTarget((paths) => amend(server, runs, paths)),
    'retake.undo': undo,
  };
  return vscode.Disposable.from(
    ...Object.entries(handlers).map(([name, handler]) =>
      vscode.commands.registerCommand(name, (...args: unknown[]) => handler(...args).catch(notifyFailure)),
    ),
  );
}
