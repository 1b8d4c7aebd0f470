import * as vscode from 'vscode';
import { toRange } from './messages';
import type { Server } from './server';

/** Dims the text of each visible fixture that its masks hide. */
export function dimMaskedSpans(server: Server): vscode.Disposable {
  const dimmed = vscode.window.createTextEditorDecorationType({ opacity: '0.5', fontStyle: 'italic' });

  const decorate = async (editor: vscode.TextEditor) => {
    const { document } = editor;
    if (document.uri.scheme !== 'file') return;
    const { version } = document;
    const ranges = await server.ask('retake/maskedRanges', { path: document.uri.fsPath }).catch(() => []);
    // The edit that overtook this answer asks again.
    if (document.version === version) editor.setDecorations(dimmed, ranges.map(toRange));
  };
  const decorateAll = () => vscode.window.visibleTextEditors.forEach((editor) => void decorate(editor));

  decorateAll();
  return vscode.Disposable.from(
    dimmed,
    vscode.window.onDidChangeVisibleTextEditors(decorateAll),
    server.on('retake/edited', decorateAll),
    server.on('retake/fixturesChanged', decorateAll),
    server.on('retake/fixtureStates', decorateAll),
  );
}
