import * as vscode from 'vscode';
import type { Mark } from '../server/protocol';
import { toRange } from './messages';
import type { Server } from './server';

/** Strikes out the changed words of each visible fixture, and shows what was printed instead. */
export function showMarks(server: Server): vscode.Disposable {
  const gone = vscode.window.createTextEditorDecorationType({
    backgroundColor: new vscode.ThemeColor('diffEditor.removedTextBackground'),
    textDecoration: 'line-through',
  });
  const printed = vscode.window.createTextEditorDecorationType({
    overviewRulerLane: vscode.OverviewRulerLane.Left,
    overviewRulerColor: new vscode.ThemeColor('editorOverviewRuler.modifiedForeground'),
    after: {
      color: new vscode.ThemeColor('editor.foreground'),
      backgroundColor: new vscode.ThemeColor('diffEditor.insertedTextBackground'),
      fontWeight: 'bold',
    },
  });
  let blessable = new Set<string>();

  const decorate = async (editor: vscode.TextEditor) => {
    const { uri } = editor.document;
    const changed = uri.scheme === 'file' && blessable.has(uri.fsPath);
    const report = changed ? await server.ask('retake/report', { path: uri.fsPath }).catch(() => null) : null;
    const marks = report?.marks ?? [];
    editor.setDecorations(
      gone,
      marks.map(({ range }) => toRange(range)).filter((range) => !range.isEmpty),
    );
    editor.setDecorations(printed, marks.map(printedText));
  };
  const decorateAll = () => vscode.window.visibleTextEditors.forEach((editor) => void decorate(editor));

  return vscode.Disposable.from(
    gone,
    printed,
    vscode.window.onDidChangeVisibleTextEditors(decorateAll),
    server.on('retake/fixtureStates', (fixtureStates) => {
      blessable = new Set(fixtureStates.blessable);
      decorateAll();
    }),
  );
}

function printedText({ range, printed }: Mark): vscode.DecorationOptions {
  // The editor would collapse ordinary spaces, and they may be the change.
  const contentText = printed.replaceAll(' ', '\u00a0');
  return { range: toRange({ start: range.end, end: range.end }), renderOptions: { after: { contentText } } };
}
