import path from 'node:path';
import { visible } from '../base/display';
import {
  AMEND_WARNING,
  applyAmendments,
  previewAmendments,
  proposeAmendments,
  type Proposal,
  type Refusal,
} from '../engine/amend';
import type { Pool } from '../engine/pool';
import type { Buffers } from '../engine/write';
import type { Context } from './context';
import type { History } from './history';

/** The first request previews, and the second writes what that preview showed. */
export function answerAmending(
  { channel, workspace }: Context,
  pool: Pool,
  buffers: Buffers,
  history: History,
): void {
  let previewed = { id: 0, proposals: [] as Proposal[] };
  const shown = (refused: Refusal[]) =>
    refused.map(({ path: file, reason }) => ({ path: file, reason: visible(reason) }));
  channel.answer('retake/previewAmend', async ({ paths }, signal) => {
    workspace.beginAction();
    const { proposals, refused } = await proposeAmendments(paths, workspace.freshProjects(), pool, signal);
    previewed = { id: previewed.id + 1, proposals };
    return {
      id: previewed.id,
      paths: proposals.map(({ before }) => before.path),
      preview: previewAmendments(proposals, (file) => path.basename(file)).map(visible),
      warning: AMEND_WARNING,
      refused: shown(refused),
    };
  });
  channel.answer('retake/amend', ({ id, allowChanged }, signal) =>
    history.inTurn(async () => {
      workspace.beginAction();
      const preview = previewed;
      if (id !== preview.id) throw new Error('another preview has replaced this one. Run the command again.');
      const { written, refused } = await applyAmendments(preview.proposals, workspace.freshProjects(), pool, {
        signal,
        buffers,
        allowChanged,
      });
      const amended = written.map(({ before }) => before.path);
      preview.proposals = preview.proposals.filter(({ before }) => !amended.includes(before.path));
      return {
        change: history.noteRewrites(written, 'amend'),
        amended,
        changed: refused.filter(({ changed }) => changed).map(({ path: file }) => file),
        refused: shown(refused.filter(({ changed }) => !changed)),
      };
    }),
  );
}
