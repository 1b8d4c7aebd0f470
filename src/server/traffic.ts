import path from 'node:path';
import { CodeActionKind } from 'vscode-languageserver/node';
import type { CodeAction, Range } from 'vscode-languageserver/node';
import { TextDocument } from 'vscode-languageserver-textdocument';
import { addToList } from '../bless/add-mask';
import { faultOffers } from '../bless/insert-fault';
import { AMEND_WARNING, applyAmendments, previewAmendments, proposeAmendments } from '../engine/amend';
import type { Proposal, Refusal } from '../engine/amend';
import type { Pool } from '../engine/pool';
import type { Buffers } from '../engine/write';
import { CONFIG_NAME } from '../project/config';
import { excerpt, visible } from '../session/display';
import { parseFixture } from '../session/fixture';
import { parseJson } from '../session/json';
import { uriOf } from './buffers';
import type { Context } from './context';
import { editingFix, editOf } from './fixes';
import type { LastChange } from './last-change';
import { isAbout } from './offers';

/** The first request previews, and the second writes what that preview showed. */
export function answerAmending(
  { channel, workspace }: Context,
  pool: Pool,
  buffers: Buffers,
  lastChange: LastChange,
): void {
  let previewed = { id: 0, proposals: [] as Proposal[] };
  const shown = (refused: Refusal[]) =>
    refused.map(({ path: file, reason }) => ({ path: file, reason: visible(reason) }));
  channel.answer('retake/previewAmend', async ({ paths }, signal) => {
    workspace.beginAction();
    const { proposals, refused } = await proposeAmendments(paths, workspace.freshProjects(), pool, {
      signal,
    });
    previewed = { id: previewed.id + 1, proposals };
    return {
      id: previewed.id,
      paths: proposals.map(({ before }) => before.path),
      preview: previewAmendments(proposals, (file) => path.basename(file)).map(visible),
      warning: AMEND_WARNING,
      refused: shown(refused),
    };
  });
  channel.answer('retake/amend', async ({ id }, signal) => {
    workspace.beginAction();
    if (id !== previewed.id) throw new Error('another preview has replaced this one. Run the command again.');
    const { written, refused } = await applyAmendments(previewed.proposals, workspace.freshProjects(), pool, {
      signal,
      buffers,
    });
    lastChange.noteRewrites(written);
    return { amended: written.map(({ before }) => before.path), refused: shown(refused) };
  });
}

/** For a request with a field that differs in each run. */
export function ignoreActions(context: Context, file: string, at: Range): CodeAction[] {
  const result = context.results.get(file)?.current;
  if (!result?.ignore || !isAbout(result, at)) return [];
  // Read afresh, since an edit at the offsets of an older text would damage the file.
  const project = context.workspace.freshProjects().projectOf(path.dirname(file));
  const source = project.ok ? project.value.configSource : undefined;
  const config = source && parseJson(source);
  if (!source || !config?.ok) return [];
  const quoted = (entries: readonly string[]) => entries.map((entry) => JSON.stringify(entry));
  const edits = result.ignore.flatMap(({ peer, entries }) =>
    addToList(config.value, ['peers', peer], 'ignore', quoted(entries)),
  );
  const fields = excerpt(quoted(result.ignore.flatMap(({ entries }) => entries)).join(', '));
  const title = `Add ${fields} to "ignore" in ${CONFIG_NAME}`;
  return [
    editingFix(context, file, { title, isPreferred: true, edit: editOf(source, edits), config: source.path }),
  ];
}

/** Faults to insert at any HTTP exchange. */
export function faultActions({ workspace }: Context, file: string, at: Range): CodeAction[] {
  const [source, setting] = [workspace.read(file), workspace.projects.settingOf(file)];
  if (!source.ok || !setting.ok || !setting.value.project.config.peers) return [];
  const fixture = parseFixture(source.value);
  if (!fixture.ok) return [];
  const offset = TextDocument.create(uriOf(file), '', 0, source.value.text).offsetAt(at.start);
  return faultOffers(fixture.value, offset).map(({ title, edits }) => ({
    title,
    kind: CodeActionKind.RefactorRewrite,
    edit: editOf(source.value, edits),
  }));
}
