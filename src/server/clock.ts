import { TextDocument } from 'vscode-languageserver-textdocument';
import type { CodeAction, Range } from 'vscode-languageserver/node';
import { currentFixture } from '../engine/current';
import { formatFor, withSettings } from '../formats/formats';
import { formatOf } from '../model/schema';
import { lineEdits, uriOf } from './buffers';
import type { Context } from './context';
import { editingFix } from './fixes';
import { isAbout } from './offers';

/** For a fixture in which only today's date changed, and which knows when it was recorded. */
export function clockActions(context: Context, path: string, at: Range): CodeAction[] {
  const result = context.results.get(path)?.current;
  if (result?.verdict !== 'changed' || !result.wantsClock || !result.evidence || !isAbout(result, at))
    return [];
  // Read afresh, since an edit at the offsets of an older text would damage the file.
  const current = currentFixture(path, result.evidence, context.workspace.freshProjects());
  if (current.stale || !formatFor({ path }).inline) return [];
  const { source, metadata } = current.fixture;
  if (formatOf(metadata) < 2 || metadata.clock_start_unix === undefined) return [];
  const frozen = withSettings(current.fixture, { clock: 'frozen' });
  if (typeof frozen === 'string') return [];
  const edits = lineEdits(TextDocument.create(uriOf(path), '', 0, source.text), frozen.source.text);
  return [
    editingFix(context, path, {
      title: 'Freeze the clock at the time of the recording',
      isPreferred: true,
      edit: { changes: { [uriOf(path)]: edits } },
    }),
  ];
}
