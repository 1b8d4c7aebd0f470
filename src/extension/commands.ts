import * as vscode from 'vscode';
import { COMMANDS } from '../server/protocol';
import type { Refusal, Report } from '../server/protocol';
import { mayExecute, nameOf, namesOf, notify, notifyFailure } from './notices';
import type { Runs } from './runs';
import type { Server } from './server';
import { targetOf } from './targets';
import { closeDiffs, openDiff } from './transcripts';
import type { Tree } from './tree';

const UNDO = 'retake.undo';

export function registerCommands(server: Server, tree: Tree, runs: Runs): vscode.Disposable {
  async function bless(paths: string[], shown?: string): Promise<void> {
    if (!mayExecute()) return;
    const { blessed, refused, unseen } = await vscode.window.withProgress(
      { location: vscode.ProgressLocation.Window, title: 'Blessing' },
      () => server.ask('retake/bless', { paths, shown }),
    );
    notifyRefusals('Not blessed', refused);
    if (blessed.length > 0) {
      const rest =
        unseen.length > 0
          ? ` ${namesOf(unseen)} had no current result, and will be replayed for you to review.`
          : '';
      notify('info', `Blessed ${namesOf(blessed)}.${rest}`, ['Undo', UNDO]);
      await Promise.all([closeDiffs(blessed), runs.replay([...blessed, ...unseen])]);
      return;
    }
    const changed = (await runs.replay(paths)).filter((report) => report.verdict === 'changed');
    const [first] = changed;
    if (first) await openDiff(first.path, false);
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
    if (report.hasDiff) await openDiff(path, report.verdict === 'unstable');
    else
      notify(
        'info',
        `${nameOf(path)} has no diff to show. Its verdict is ${report.verdict}${report.reason ? `: ${report.reason}` : '.'}`,
      );
  }

  async function undo(): Promise<void> {
    if (!mayExecute()) return;
    const { restored, refused } = await server.ask('retake/undo', {});
    notifyRefusals('Not restored', refused);
    if (restored.length > 0) notify('info', `Restored ${namesOf(restored)}.`);
    else if (refused.length === 0) notify('info', 'Retake has no change to undo.');
    await runs.replay(restored);
  }

  const onTarget =
    (action: (paths: [string, ...string[]], shown?: string) => Promise<unknown>) =>
    async (...args: unknown[]) => {
      const { paths, shown } = targetOf(args);
      const [first, ...rest] = tree.fixturesAt(paths);
      if (first === undefined)
        notify('info', 'This is not a fixture. Open one, or choose one in the Testing view.');
      else await action([first, ...rest], shown);
    };

  const handlers: Record<string, (...args: unknown[]) => Promise<void>> = {
    [COMMANDS.replay]: onTarget((paths) => runs.replay(paths)),
    [COMMANDS.bless]: onTarget(bless),
    [COMMANDS.showDiff]: onTarget(([path]) => showDiff(path)),
    'retake.blessAll': () => bless(tree.fixturesAt()),
    [UNDO]: undo,
  };
  return vscode.Disposable.from(
    ...Object.entries(handlers).map(([name, handler]) =>
      vscode.commands.registerCommand(name, (...args: unknown[]) => handler(...args).catch(notifyFailure)),
    ),
  );
}

function notifyRefusals(what: string, [first, ...rest]: readonly Refusal[]): void {
  if (!first) return;
  const others = rest.length > 0 ? ` (and ${rest.length} more)` : '';
  notify('warning', `${what}: ${nameOf(first.path)}${others}, because ${first.reason}`);
}
