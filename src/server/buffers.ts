import { TextDocument } from 'vscode-languageserver-textdocument';
import { TextDocuments, type Connection, type TextEdit } from 'vscode-languageserver/node';
import { URI } from 'vscode-uri';
import { findGaps } from '../base/align';
import { offsetsOf, splitLines } from '../base/lines';
import type { Buffers, Rewrite } from '../engine/write';
import { readSource, type ReadSource } from '../os/disk';

export function pathOf(uri: string): string {
  return URI.parse(uri).fsPath;
}

export function uriOf(path: string): string {
  return URI.file(path).toString();
}

/**
 * Files as the user sees them. A clean buffer is read from disk: the editor normalises its line ends,
 * and takes a moment to reload it after a bless.
 */
export class OpenBuffers implements Buffers {
  private readonly documents = new TextDocuments(TextDocument);
  private unsaved = new Set<string>();
  /** Whether the client takes an edit that names the version it is for. */
  takesVersions = true;

  constructor(
    private readonly connection: Connection,
    private readonly onEdit: (paths: string[]) => void,
  ) {
    this.documents.onDidChangeContent(({ document }) => onEdit([pathOf(document.uri)]));
    this.documents.listen(connection);
  }

  setUnsaved(paths: readonly string[]): void {
    const before = this.unsaved;
    this.unsaved = new Set(paths);
    this.onEdit([...before, ...paths].filter((path) => before.has(path) !== this.unsaved.has(path)));
  }

  /** For a client that does not tell: a buffer is unsaved from an edit that parts it from the disk until it is saved. */
  inferUnsaved(): void {
    const mark = (uri: string, unsaved: boolean) => {
      const others = [...this.unsaved].filter((path) => path !== pathOf(uri));
      this.setUnsaved(unsaved ? [...others, pathOf(uri)] : others);
    };
    this.documents.onDidChangeContent(({ document }) => {
      const saved = readSource(pathOf(document.uri));
      mark(document.uri, !saved.ok || saved.value.text !== document.getText());
    });
    this.documents.onDidSave(({ document }) => mark(document.uri, false));
    this.documents.onDidClose(({ document }) => mark(document.uri, false));
  }

  /** By path, since clients differ in what they escape in a URI. */
  private documentAt(path: string): TextDocument | undefined {
    return this.documents.all().find(({ uri }) => pathOf(uri) === path);
  }

  isUnsaved(path: string): boolean {
    return this.unsaved.has(path);
  }

  readonly read: ReadSource = (path) => {
    const saved = readSource(path);
    const buffer = this.isUnsaved(path) && this.documentAt(path);
    return buffer
      ? { ok: true, value: { path, text: buffer.getText(), bom: saved.ok && saved.value.bom } }
      : saved;
  };

  async replace({ before, text }: Rewrite): Promise<boolean> {
    const document = this.documentAt(before.path);
    if (document?.getText() !== before.text) return false;
    // The version makes the editor refuse the edit if a keystroke came first.
    const textDocument = { uri: document.uri, version: document.version };
    const edits = lineEdits(document, text);
    const edit = this.takesVersions
      ? { documentChanges: [{ textDocument, edits }] }
      : { changes: { [document.uri]: edits } };
    return (await this.connection.workspace.applyEdit({ label: 'Retake', edit })).applied;
  }
}

/** Only the lines that differ, so that the cursor and folds stay where they are. */
export function lineEdits(document: TextDocument, text: string): TextEdit[] {
  const [before, after] = [splitLines(document.getText()), splitLines(text)];
  const offsets = offsetsOf(before);
  const startOfLine = (line: number) => document.positionAt(offsets[line] ?? 0);
  return findGaps(before, after).map(({ from, removed, to, added }) => ({
    range: { start: startOfLine(from), end: startOfLine(from + removed) },
    newText: after.slice(to, to + added).join(''),
  }));
}
