import * as vscode from 'vscode';
import type { Mark } from '../server/protocol';
import { toRange } from './messages';
import type { Server } from './server';

const colour = (id: string) => new vscode.ThemeColor(id);

const PREFIXES: Record<Mark['kind'], string> = { replaced: '→ ', inserted: '+ ', removed: '' };

/** Decorates the changed lines of each visible fixture with what was printed instead. */
export function showMarks(server: Server): vscode.Disposable {
  const printed = {
    margin: '0 0 0 1.5em',
    color: colour('editor.foreground'),
    backgroundColor: colour('diffEditor.insertedTextBackground'),
  };
  const changed = {
    overviewRulerLane: vscode.OverviewRulerLane.Left,
    overviewRulerColor: colour('editorOverviewRuler.modifiedForeground'),
  };
  const gone = { ...changed, backgroundColor: colour('diffEditor.removedTextBackground') };
  const types: Record<Mark['kind'], vscode.TextEditorDecorationType> = {
    replaced: vscode.window.createTextEditorDecorationType({ ...gone, after: printed }),
    removed: vscode.window.createTextEditorDecorationType({ ...gone, textDecoration: 'line-through' }),
    inserted: vscode.window.createTextEditorDecorationType({ ...changed, after: printed }),
  };
  let blessable = new Set<string>();

  const decorate = async (editor: vscode.TextEditor) => {
    const { uri } = editor.document;
    const asked = uri.scheme === 'file' && blessable.has(uri.fsPath);
    const report = asked ? await server.ask('retake/report', { path: uri.fsPath }).catch(() => null) : null;
    for (const [kind, type] of Object.entries(types)) {
      const marks = report?.marks.filter((mark) => mark.kind === kind) ?? [];
      editor.setDecorations(
        type,
        marks.map((mark) => decorationOf(editor.document, mark)),
      );
    }
  };
  const decorateAll = () => vscode.window.visibleTextEditors.forEach((editor) => void decorate(editor));

  return vscode.Disposable.from(
    ...Object.values(types),
    vscode.window.onDidChangeVisibleTextEditors(decorateAll),
    server.on('retake/standings', (standings) => {
      blessable = new Set(standings.blessable);
      decorateAll();
    }),
  );
}

function decorationOf(document: vscode.TextDocument, mark: Mark): vscode.DecorationOptions {
  const range = toRange(mark.range);
  const afterComma = range.end.translate(0, 1);
  const end = document.getText(new vscode.Range(range.end, afterComma)) === ',' ? afterComma : range.end;
  // The editor would collapse ordinary spaces, and they may be the change.
  const contentText = (PREFIXES[mark.kind] + mark.printed).replaceAll(' ', '\u00a0');
  return { range: range.with({ end }), renderOptions: { after: { contentText } } };
}
