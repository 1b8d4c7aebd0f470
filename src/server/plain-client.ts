import { MessageType, ShowMessageNotification, ShowMessageRequest } from 'vscode-languageserver/node';
import { counted, excerpt, messageOf } from '../base/display';
import { errorAt, type Problem } from '../base/source';
import type { Result, Verdict } from '../compare/result';
import { isWithin } from '../os/disk';
import type { Actions } from './actions';
import { pathOf } from './buffers';
import { signalOf } from './channel';
import type { Context } from './context';
import type { History } from './history';
import {
  COMMANDS,
  HISTORY_COMMAND,
  UNDO_COMMAND,
  type ChangeRef,
  type Choice,
  type Refusal,
  type UndoSummary,
} from './protocol';
import { reportOf } from './report';

/* An editor without Retake's extension gets by on standard LSP: commands that the server runs, and results as diagnostics. */

export const PLAIN_COMMANDS = [COMMANDS.replay, COMMANDS.bless, UNDO_COMMAND, HISTORY_COMMAND];

export function resultProblems(result: Result): Problem[] {
  return reportOf(result).messages.map(({ text, place, diff }) => {
    const sides = diff
      ? `\nrecorded: ${excerpt(diff.expected, 400)}\nreplayed: ${excerpt(diff.actual, 400)}`
      : '';
    return errorAt(place, `${result.verdict}: ${text}${sides}`);
  });
}

/** The argument of a command is the URI of a fixture or folder, or a `Choice`. With none it is about every fixture. That of an undo is a `ChangeRef`. */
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
    let error: string | undefined;
    await actions.run(paths, signal, (event) => {
      if (event.kind !== 'result') return;
      const { path, verdict, reason, messages } = event.report;
      verdicts[path] = verdict;
      const place = messages[0]?.place;
      if (verdict === 'errored')
        error ??= `${place?.path ?? path}:${(place?.range.start.line ?? 0) + 1}: ${reason}`;
    });
    const all = Object.values(verdicts);
    const tally = [...new Set(all)].map(
      (verdict) => `${all.filter((each) => each === verdict).length} ${verdict}`,
    );
    if (all.length > 0) tell(MessageType.Info, `Retake: ${tally.join(', ')}`);
    if (error !== undefined) tell(MessageType.Error, error);
    return verdicts;
  }

  async function undo(change: string | undefined, signal: AbortSignal): Promise<UndoSummary> {
    const summary = await history.undo(change);
    tellRefusals(summary.refused);
    if (summary.change !== undefined) tell(MessageType.Info, `Retake: undone: ${summary.title ?? ''}`);
    await replay(summary.toReplay, signal);
    return summary;
  }

  async function undoFromHistory(signal: AbortSignal): Promise<UndoSummary | null> {
    const choices = history
      .entries()
      .map(({ change, title }, index) => ({ change, title: `${index + 1}. ${title}` }));
    if (choices.length === 0) throw new Error('there is no change to undo.');
    const chosen = await connection.sendRequest(ShowMessageRequest.type, {
      type: MessageType.Info,
      message: 'Which change is to be undone?',
      actions: choices.map(({ title }) => ({ title })),
    });
    const choice = choices.find(({ title }) => title === chosen?.title);
    return choice ? undo(choice.change, signal) : null;
  }

  async function perform(
    command: string,
    target: string | Choice | undefined,
    signal: AbortSignal,
  ): Promise<unknown> {
    workspace.beginAction();
    if (command === UNDO_COMMAND) return undo((target as ChangeRef | undefined)?.change, signal);
    if (command === HISTORY_COMMAND) return undoFromHistory(signal);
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
    try {
      if (!PLAIN_COMMANDS.includes(command))
        throw new Error(`"${command}" is not one of ${PLAIN_COMMANDS.join(', ')}.`);
      return await perform(command, (target ?? undefined) as string | Choice | undefined, signalOf(token));
    } catch (error) {
      tell(MessageType.Error, `Retake: ${messageOf(error)}`);
      return null;
    }
  });
}
