import type { Edit } from 'jsonc-parser';
import { CodeActionKind, type CodeAction, type WorkspaceEdit } from 'vscode-languageserver/node';
import { placeOf, type Source } from '../base/source';
import { uriOf } from './buffers';
import type { Context } from './context';
import { AFTER_FIX_COMMAND } from './protocol';

interface Fix {
  title: string;
  isPreferred?: boolean;
  edit: WorkspaceEdit;
  /** What it edits besides the fixture, such as the config. */
  others?: string[];
}

/** A quick fix that edits a file. The extension then saves the other files, which may not be in view, and replays. */
export function editingFix({ channel }: Context, fixture: string, { others = [], ...fix }: Fix): CodeAction {
  const uris = [fixture, ...others].map(uriOf);
  const command = { title: 'Replay', command: AFTER_FIX_COMMAND, arguments: uris };
  return { ...fix, kind: CodeActionKind.QuickFix, ...(channel.hasExtension && { command }) };
}

export function editOf(source: Source, edits: readonly Edit[]): WorkspaceEdit {
  const changes = edits.map((edit) => ({ range: placeOf(source, edit).range, newText: edit.content }));
  return { changes: { [uriOf(source.path)]: changes.filter(({ newText }) => newText) } };
}
