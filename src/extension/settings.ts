import * as vscode from 'vscode';

/* They are read at each use, so none needs a reload. */

export function jobsSetting(): number | undefined {
  const jobs = vscode.workspace.getConfiguration('retake').get<unknown>('jobs');
  return typeof jobs === 'number' && jobs >= 1 ? Math.floor(jobs) : undefined;
}

export function onSaveSetting(saved: vscode.Uri): unknown {
  return vscode.workspace.getConfiguration('retake', saved).get('onSave');
}
