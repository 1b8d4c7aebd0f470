import path from 'node:path';
import { visible } from '../base/display';
import { mapStrings } from '../base/values';
import { applyAmendments, proposeAmendments, type Ask, type Proposal, type Refusal } from '../engine/amend';
import { describeOrigins, introduce, previewAmendments, warningAbout } from '../engine/amend-preview';
import type { Pool } from '../engine/pool';
import type { Buffers } from '../engine/write';
import type { Context } from './context';
import type { History } from './history';
import type { CallQuestion } from './protocol';

/** The first request previews, and is made again with the answers to its questions. The second writes what it showed. */
export function answerAmending(
  { channel, workspace }: Context,
  pool: Pool,
  buffers: Buffers,
  history: History,
): void {
  let previewed = { id: 0, proposals: [] as Proposal[] };
  const shown = (refused: Refusal[]) =>
    refused.map(({ path: file, reason, lacksCall }) => ({
      path: file,
      reason: visible(reason) + (lacksCall ? ' Record it again, or use "Add New Calls".' : ''),
    }));
  const nameOf = (file: string) => path.basename(file);
  channel.answer('retake/previewAmend', async ({ paths, addCalls, answers = {} }, signal) => {
    workspace.beginAction();
    const questions: CallQuestion[] = [];
    const ask: Ask = (question, files) => {
      const { id, options, draft, problem } = question;
      if (problem === undefined && Object.hasOwn(answers, id))
        return Promise.resolve(answers[id] ?? undefined);
      questions.push({
        id,
        ...mapStrings(introduce(question, files, nameOf), visible),
        options: options.map((option) => ({
          id: option.id,
          origin: visible(describeOrigins(option.origins, nameOf)),
          summary: visible(option.summary),
        })),
        draft,
      });
      return Promise.resolve(undefined);
    };
    const { proposals, refused } = await proposeAmendments(paths, workspace.freshProjects(), pool, {
      signal,
      ask: addCalls ? ask : undefined,
    });
    previewed = { id: previewed.id + 1, proposals };
    return {
      id: previewed.id,
      paths: proposals.map(({ before }) => before.path),
      preview: previewAmendments(proposals, nameOf).map(visible),
      warning: warningAbout(proposals),
      questions,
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
