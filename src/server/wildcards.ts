import { TextDocument } from 'vscode-languageserver-textdocument';
import type { CodeAction, Range } from 'vscode-languageserver/node';
import { excerpt } from '../base/display';
import { remember } from '../base/remember';
import type { Result } from '../compare/result';
import { currentFixture } from '../engine/current';
import { findUnfitness } from '../engine/record/record';
import { rewriteTo } from '../engine/write';
import { formatFor } from '../formats/formats';
import { findWildcards, type Wildcards } from '../record/wildcards';
import { lineEdits, uriOf } from './buffers';
import type { Context } from './context';
import { editingFix } from './fixes';
import { isAbout, wantsMask } from './offers';

/** The editor asks for actions whenever the cursor moves. */
const found = new WeakMap<Result, { text: string; wildcards: Wildcards | undefined }>();

/** For a transcript whose text varies. Unlike a mask, its format's own wildcard also holds under its own tool. */
export function wildcardActions(context: Context, path: string, at: Range): CodeAction[] {
  const result = context.results.get(path)?.current;
  if (!result?.evidence || (result.verdict !== 'unstable' && result.verdict !== 'changed')) return [];
  if (!formatFor({ path }).transcripts || result.varying || !isAbout(result, at)) return [];
  const { evidence } = result;
  // Read afresh, since an edit at the offsets of an older text would damage the file.
  const current = currentFixture(path, evidence, context.workspace.freshProjects());
  if (current.stale) return [];
  const { fixture, setting } = current;
  const { text } = fixture.source;

  if (found.get(result)?.text !== text) found.delete(result);
  const { wildcards } = remember(found, result, () => {
    const each = findWildcards(fixture, evidence);
    return { text, wildcards: each && !findUnfitness(each.edited, fixture, setting) ? each : undefined };
  });
  if (!wildcards) return [];

  const rewrite = rewriteTo(fixture.source, wildcards.edited.source);
  const files = [{ path, before: text, after: rewrite.text }, ...(rewrite.others ?? [])];
  const isAsRead = files.every(({ path: file, before }) => {
    const shown = context.workspace.read(file);
    return shown.ok && shown.value.text === before;
  });
  // A companion is read from the disk, and may have unsaved edits.
  if (!isAsRead) return [];
  const changes = files.flatMap(({ path: file, before = '', after = '' }) =>
    before === after
      ? []
      : [[uriOf(file), lineEdits(TextDocument.create(uriOf(file), '', 0, before), after)] as const],
  );
  const [first = '', ...more] = wildcards.lines;
  return [
    editingFix(context, path, {
      title: `Use ${more.length > 0 ? `wildcards in ${more.length + 1} lines` : 'a wildcard'}: ${excerpt(first, 60)}`,
      isPreferred: wantsMask(result),
      edit: { changes: Object.fromEntries(changes) },
      others: rewrite.others?.map((other) => other.path),
    }),
  ];
}
