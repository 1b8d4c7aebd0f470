import * as vscode from 'vscode';
import { UNDO_COMMAND, type ChangeRef, type Message, type Refusal } from '../server/protocol';

/** A notification turns "[text](target)" into a link, which can run a command. Names and output must stay text. */
export function withoutLinks(message: string): string {
  return message.replaceAll('](', ']\u200b(');
}

type Buttons = Record<string, () => unknown>;

/** A notification stays, so its button undoes its own change, whatever has come since. */
export function undoButton({ change }: ChangeRef, title = 'Undo'): Buttons {
  return change === undefined
    ? {}
    : { [title]: () => vscode.commands.executeCommand(UNDO_COMMAND, { change }) };
}

export function notify(level: 'info' | 'warning' | 'error', message: string, buttons: Buttons = {}): void {
  const { showInformationMessage, showWarningMessage, showErrorMessage } = vscode.window;
  const show = { info: showInformationMessage, warning: showWarningMessage, error: showErrorMessage }[level];
  void show(withoutLinks(message), ...Object.keys(buttons)).then((chosen) => buttons[chosen ?? '']?.());
}

export function notifyRefusals(what: string, [first, ...rest]: readonly Refusal[], buttons?: Buttons): void {
  if (!first) return;
  const others = rest.length > 0 ? ` (and ${rest.length} more)` : '';
  notify('warning', `${what}: ${nameOf(first.path)}${others}, because ${first.reason}`, buttons);
}

export function notifyError(what: string, { text, place }: Message): void {
  const { line, character } = place.range.start;
  const selection = new vscode.Range(line, character, line, character);
  notify('error', `${what}: ${nameOf(place.path)}:${line + 1}: ${text}`, {
    Show: () => vscode.window.showTextDocument(vscode.Uri.file(place.path), { selection }),
  });
}

export function notifyFailure(error: unknown): void {
  if (error instanceof vscode.CancellationError) return;
  notify('error', `Retake: ${error instanceof Error ? error.message : String(error)}`);
}

/** Tells the user why, if the answer is no. The server refuses too. */
export function mayExecute(): boolean {
  if (!vscode.workspace.isTrusted) {
    notify(
      'warning',
      'Retake runs nothing in an untrusted workspace, since a fixture can name any program.',
      { 'Manage Trust': () => vscode.commands.executeCommand('workbench.trust.manage') },
    );
  }
  return vscode.workspace.isTrusted;
}

export function nameOf(path: string): string {
  return vscode.workspace.asRelativePath(path);
}

/** One fixture by name, and several by number. */
export function namesOf(paths: readonly string[]): string {
  const [first = ''] = paths;
  return paths.length === 1 ? nameOf(first) : `${paths.length} fixtures`;
}

/** A tree or a list would draw "$(name)" as an icon. */
export function withoutIcons(text: string): string {
  return text.replaceAll('$(', '\\$(');
}
