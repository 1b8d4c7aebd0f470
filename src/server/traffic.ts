import path from 'node:path';
import { CodeActionKind } from 'vscode-languageserver/node';
import type { CodeAction, Range } from 'vscode-languageserver/node';
import { TextDocument } from 'vscode-languageserver-textdocument';
import { faultOffers } from '../bless/insert-fault';
import { AMEND_WARNING, applyAmendments, previewAmendments, proposeAmendments } from '../engine/amend';
import type { Proposal, Refusal } from '../engine/amend';
import type { Pool } from '../engine/pool';
import type { Buffers } from '../engine/write';
import { visible } from '../session/display';
import { parseFixture } from '../session/fixture';
import { placeOf } from '../session/source';
import { uriOf } from './buffers';
import type { Context } from './context';
import type { LastChange } from './last-change';
import { AMEND_COMMAND } from './protocol';

const AMEND_TITLE = 'Update Recorded Requests';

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

/** Amend at a request that changed, and faults at any HTTP exchange. */
export function trafficActions({ workspace, results }: Context, file: string, at: Range): CodeAction[] {
  const [source, setting] = [workspace.read(file), workspace.projects.settingOf(file)];
  if (!source.ok || !setting.ok || !setting.value.project.config.peers) return [];
  const fixture = parseFixture(source.value);
  if (!fixture.ok) return [];
  const uri = uriOf(file);
  const offset = TextDocument.create(uri, '', 0, source.value.text).offsetAt(at.start);
  const faults = faultOffers(fixture.value, offset).map(({ title, edits }) => {
    const changes = edits.map((edit) => ({
      range: placeOf(source.value, edit).range,
      newText: edit.content,
    }));
    return {
      title,
      kind: CodeActionKind.RefactorRewrite,
      edit: { changes: { [uri]: changes.filter(({ newText }) => newText) } },
    };
  });
  const { verdict, reason = '', place } = results.get(file)?.current ?? {};
  const amendable =
    verdict === 'diverged' && / to .* changed\b/.test(reason) && place?.range.start.line === at.start.line;
  const command = { title: AMEND_TITLE, command: AMEND_COMMAND, arguments: [uri] };
  return [...(amendable ? [{ title: AMEND_TITLE, kind: CodeActionKind.QuickFix, command }] : []), ...faults];
}
