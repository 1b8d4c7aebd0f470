import { MessageType, ShowMessageNotification } from 'vscode-languageserver/node';
import type { Result, Verdict } from '../compare/result';
import { isWithin } from '../project/disk';
import { counted, excerpt, messageOf } from '../session/display';
import { errorAt } from '../session/source';
import type { Problem } from '../session/source';
import type { Actions } from './actions';
import { pathOf } from './buffers';
import type { Context } from './context';
import type { History } from './history';
import { COMMANDS } from './protocol';
import type { Choice, Refusal } from './protocol';
import { reportOf } from './report';

/* An editor without Retake's extension gets by on standard LSP: commands that the server runs, and results as diagnostics. */

const UNDO = 'retake.undo';
export const PLAIN_COMMANDS = [COMMANDS.replay, COMMANDS.bless, UNDO];

export function resultProblems(result: Result): Problem[] {
  return reportOf(result).messages.map(({ text, place, diff }) => {
    const sides = diff
      ? `\nrecorded: ${excerpt(diff.expected, 400)}\nreplayed: ${excerpt(diff.actual, 400)}`
      : '';
    return errorAt(place, `${result.verdict}: ${text}${sides}`);
  });
}

/** The argument of a command is the URI of a fixture or folder, or a `Choice`. With none it is about every fixture. */
export function servePlainCommands(
  { connection, workspace }: Context,
  actions: Actions,
  history: History,
): void {
  const tell = (type: MessageType, message: string) =>
    void connection.sendNotification(ShowMessageNotification.type, { type, message });
  const tellRefusals = (refused: readonly Refusal[]) => {
    for (const { path, reason } of refused.slice(0, 3))
      tell(MessageType.Warning, `${path}: not written, because ${reason}`);
  };

  async function replay(paths: string[], signal: AbortSignal): Promise<Record<string, Verdict>> {
    const verdicts: Record<string, Verdict> = {};
    await actions.run(paths, signal, (event) => {
      if (event.kind === 'result') verdicts[event.report.path] = event.report.verdict;
    });
    const all = Object.values(verdicts);
    const tally = [...new Set(all)].map(
      (verdict) => `${all.filter((each) => each === verdict).length} ${verdict}`,
    );
    if (all.length > 0) tell(MessageType.Info, `Retake: ${tally.join(', ')}`);
    return verdicts;
  }

  async function perform(
    command: string,
    target: string | Choice | undefined,
    signal: AbortSignal,
  ): Promise<unknown> {
    workspace.beginAction();
    if (command === UNDO) {
      const summary = await history.undo();
      tellRefusals(summary.refused);
      await replay(summary.restored, signal);
      return summary;
    }
    const under = (path: string) => typeof target !== 'string' || isWithin(pathOf(target), path);
    const { paths, selection }: Choice =
      typeof target === 'object' ? target : { paths: workspace.discovery.fixtures.filter(under) };
    if (paths.length === 0)
      throw new Error('no fixture is there. Name a fixture or a folder of the workspace by its URI.');
    if (command === COMMANDS.replay) return replay(paths, signal);
    const summary = await actions.bless({ paths, selection }, signal);
    tellRefusals(summary.refused);
    if (summary.blessed.length > 0)
      tell(MessageType.Info, `Retake: blessed ${counted(summary.blessed.length, 'fixture')}`);
    await replay([...summary.blessed, ...summary.unseen], signal);
    return summary;
  }

  connection.onExecuteCommand(async ({ command, arguments: [target] = [] }, token) => {
    const cancel = new AbortController();
    token.onCancellationRequested(() => cancel.abort());
    try {
      if (!PLAIN_COMMANDS.includes(command))
        throw new Error(`"${command}" is not one of ${PLAIN_COMMANDS.join(', ')}.`);
      return await perform(command, (target ?? undefined) as string | Choice | undefined, cancel.signal);
    } catch (error) {
      tell(MessageType.Error, `Retake: ${messageOf(error)}`);
      return null;
    }
  });
}
