import path from 'node:path';
import { CodeActionKind } from 'vscode-languageserver/node';
import type { CodeAction, Range } from 'vscode-languageserver/node';
import { TextDocument } from 'vscode-languageserver-textdocument';
import { addMasks, addToList, spellMasks } from '../bless/add-mask';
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
import type { History } from './history';
import { isAbout } from './offers';

/** The first request previews, and the second writes what that preview showed. */
export function answerAmending(
  { channel, workspace, results }: Context,
  pool: Pool,
  buffers: Buffers,
  history: History,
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
      // Such a result has said that its text is to be blessed afterwards.
      allowChanged: previewed.proposals.some(
        ({ before }) => results.get(before.path)?.current?.amendsTo === 'changed',
      ),
    });
    history.noteRewrites(written, 'amend');
    return { amended: written.map(({ before }) => before.path), refused: shown(refused) };
  });
}

/** For requests with fields that differ in each run. One fix covers those, and any output that varies too. */
export function ignoreActions(context: Context, file: string, at: Range): CodeAction[] {
  const result = context.results.get(file)?.current;
  if (!result?.varying || !isAbout(result, at)) return [];
  // Read afresh, since an edit at the offsets of an older text would damage the file.
  const project = context.workspace.freshProjects().projectOf(path.dirname(file));
  const source = project.ok ? project.value.configSource : undefined;
  const config = source && parseJson(source);
  if (!source || !config?.ok) return [];
  const { ignore, masks } = result.varying;
  const quoted = (entries: readonly string[]) => entries.map((entry) => JSON.stringify(entry));
  const edits = [
    ...Object.entries(ignore).flatMap(([peer, entries]) =>
      addToList(config.value, ['peers', peer], 'ignore', quoted(entries)),
    ),
    ...(masks.length > 0 ? addMasks(config.value, [], masks) : []),
  ];
  const fields = quoted(Object.values(ignore).flat()).join(', ');
  const parts = [
    ...(fields ? [`${excerpt(fields)} to "ignore"`] : []),
    ...(masks.length > 0 ? [`${excerpt(spellMasks(masks).slice(1, -1))} to "masks"`] : []),
  ];
  if (parts.length === 0) return [];
  const title = `Add ${parts.join(' and ')} in ${CONFIG_NAME}`;
  return [
    editingFix(context, file, { title, isPreferred: true, edit: editOf(source, edits), config: source.path }),
  ];
}

/** Faults to insert at any HTTP exchange. */
export function trafficActions({ workspace }: Context, file: string, at: Range): CodeAction[] {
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
