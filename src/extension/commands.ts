import * as vscode from 'vscode';
import {
  ADD_CALLS_COMMAND,
  AMEND_COMMAND,
  COMMANDS,
  HISTORY_COMMAND,
  UNDO_COMMAND,
  type ChangeRef,
  type Choice,
  type Report,
} from '../server/protocol';
import { amend } from './amend';
import { bless } from './bless';
import type { ChangesView } from './changes-view';
import { nameOf, notify, notifyError, notifyFailure } from './notices';
import { addStep, recordAgain, recordBrowserFlow, recordSession } from './record';
import { openDifferences } from './run-texts';
import type { Runs } from './runs';
import type { Server } from './server';
import { targetOf } from './targets';
import type { Tree } from './tree';
import { pickChange, undo } from './undo';
import { addTranscripts, offerTranscript } from './unnamed';

export function registerCommands(
  server: Server,
  tree: Tree,
  runs: Runs,
  changes: ChangesView,
): vscode.Disposable {
  let latest: { key: string; done: Promise<void> } | undefined;

  /** A double click asks twice. While the latest write is under way, asking for the same again only waits for it. */
  function once(what: unknown[], write: () => Promise<void>): Promise<void> {
    const key = JSON.stringify(what);
    if (latest?.key === key) return latest.done.catch(() => undefined);
    const done: Promise<void> = write().finally(() => {
      if (latest?.done === done) latest = undefined;
    });
    latest = { key, done };
    return done;
  }

  const blessOnce = (choice: Choice) => once(['bless', choice], () => bless(server, runs, choice));
  const undoOnce = ({ change }: ChangeRef) => once(['undo', change], () => undo(server, runs, { change }));

  async function showDiff(path: string): Promise<void> {
    const report: Report | undefined =
      (await server.ask('retake/report', { path })) ?? (await runs.replay([path]))[0];
    if (!report) return;
    if (report.hasDiff) await openDifferences(report);
    else
      notify(
        'info',
        `${nameOf(path)} has no diff to show. Its verdict is ${report.verdict}${report.reason ? `: ${report.reason}` : '.'}`,
      );
  }

  const onTarget =
    (action: (paths: [string, ...string[]], choice: Choice) => Promise<unknown>) =>
    async (...args: unknown[]) => {
      const choice = targetOf(args);
      const [first, ...rest] = tree.fixturesAt(choice.paths);
      if (first !== undefined) {
        await action([first, ...rest], choice);
        return;
      }
      // A config that cannot be read names no fixtures.
      const [path] = choice.paths;
      const fault = await server.ask('retake/configFault', { path });
      if (fault) notifyError('The config is invalid', fault);
      else if (path === undefined || !(await offerTranscript(server, path)))
        notify('info', 'This is not a fixture. Open one, or choose one in the Testing view.');
    };

  const handlers: Record<string, (...args: unknown[]) => Promise<void>> = {
    [COMMANDS.replay]: onTarget((paths) => runs.replay(paths)),
    [COMMANDS.bless]: onTarget((paths, choice) => blessOnce({ ...choice, paths })),
    'retake.blessHunk': async () => {
      const { paths, selection } = changes.rowAtCursor() ?? { paths: [] };
      if (selection) await blessOnce({ paths, selection });
      else notify('info', 'No change starts on this line. "Retake: Next Change" goes to one.');
    },
    [COMMANDS.showDiff]: onTarget(([path]) => showDiff(path)),
    'retake.blessAll': () =>
      once(['bless'], async () => {
        await tree.search();
        await bless(server, runs, { paths: tree.fixturesAt() });
      }),
    'retake.record': () => recordSession(server, tree, 'new'),
    'retake.recordTerminal': () => recordSession(server, tree, 'terminal'),
    'retake.recordBrowser': () => recordBrowserFlow(server, tree),
    [COMMANDS.addStep]: (...args) => addStep(server, targetOf(args).paths[0]),
    'retake.addTranscripts': () => addTranscripts(server),
    [COMMANDS.recordAgain]: onTarget((paths) => recordAgain(server, runs, paths)),
    [AMEND_COMMAND]: onTarget((paths) => amend(server, runs, paths)),
    [ADD_CALLS_COMMAND]: onTarget((paths) => amend(server, runs, paths, true)),
    [UNDO_COMMAND]: (named) => undoOnce((named as ChangeRef | undefined) ?? {}),
    [HISTORY_COMMAND]: async () => {
      const picked = await pickChange(server);
      if (picked) await undoOnce(picked);
    },
  };
  return vscode.Disposable.from(
    ...Object.entries(handlers).map(([name, handler]) =>
      vscode.commands.registerCommand(name, (...args: unknown[]) => handler(...args).catch(notifyFailure)),
    ),
  );
}
