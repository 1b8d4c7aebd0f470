import * as vscode from 'vscode';
import type { Server } from './server';
import type { Tree } from './tree';

/** What the editor takes a file for by its ending alone. Any other language is the user's or another extension's choice. */
const GUESSES = ['perl', 'raku', 'plaintext'];

/**
 * Gives each open fixture the language `retake-FORMAT`, if package.json has one. An ending cannot do that, since
 * Perl's tests end in .t too.
 */
export function setLanguages(server: Server, tree: Tree): vscode.Disposable {
  /** A document is opened anew when its language changes, and the user may be changing it back. */
  const done = new WeakSet<vscode.TextDocument>();

  async function set(document: vscode.TextDocument): Promise<void> {
    const { uri, languageId } = document;
    if (uri.scheme !== 'file' || !GUESSES.includes(languageId) || done.has(document)) return;
    if (tree.fixturesAt([uri.fsPath]).length === 0) return;
    done.add(document);
    const [summary] = await server.ask('retake/summaries', { paths: [uri.fsPath] });
    const language = `retake-${summary?.format ?? ''}`;
    if ((await vscode.languages.getLanguages()).includes(language))
      await vscode.languages.setTextDocumentLanguage(document, language);
  }
  // The document may be closed by then.
  const trySet = (document: vscode.TextDocument) => void set(document).catch(() => done.delete(document));

  return vscode.Disposable.from(
    vscode.workspace.onDidOpenTextDocument(trySet),
    server.on('retake/fixturesChanged', () => vscode.workspace.textDocuments.forEach(trySet)),
  );
}
