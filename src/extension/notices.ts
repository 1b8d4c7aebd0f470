import * as vscode from 'vscode';

/** A notification turns "[text](target)" into a link, which can run a command. Names and output must stay text. */
function inert(message: string): string {
  return message.replaceAll('](', ']\u200b(');
}

/** `action` is a button's title and the command that it runs. */
export function notify(
  level: 'info' | 'warning' | 'error',
  message: string,
  action?: [title: string, command: string],
): void {
  const { showInformationMessage, showWarningMessage, showErrorMessage } = vscode.window;
  const show = { info: showInformationMessage, warning: showWarningMessage, error: showErrorMessage }[level];
  void show(inert(message), ...(action ? [action[0]] : [])).then(
    (chosen) => chosen && action && vscode.commands.executeCommand(action[1]),
  );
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
      ['Manage Trust', 'workbench.trust.manage'],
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
