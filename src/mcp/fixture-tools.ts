import type { McpServer } from '@modelcontextprotocol/sdk/server/mcp.js';
import * as z from 'zod';
import { bless, check, replay, type Report } from '../api/index';
import {
  describeArtifacts,
  describeProblems,
  describeResults,
  failuresIn,
  remediesFor,
  tally,
} from './report-text';
import { Review } from './review';
import { paths } from './schemas';
import { counted, listed } from './text';
import { addTool, messageOf, type Answer } from './tool';

export function addFixtureTools(server: McpServer): void {
  let latest: Review | undefined;
  const review = () => {
    if (latest) return latest;
    throw new Error('There is no replay to go by. Call replay first, and then diff.');
  };

  addTool(
    server,
    'replay',
    {
      title: 'Replay fixtures',
      description:
        'Build the program and replay fixtures. Each gets a verdict: passed; changed (only text or pixels differ: call diff); unstable (two replays differ); diverged (another exit, other calls or files, or an action that fails); errored; or skipped. It writes no fixture.',
      inputSchema: z.strictObject({
        paths,
        artifacts: z
          .string()
          .optional()
          .describe(
            'A folder for proof that each browser or desktop flow was driven: its video, key frames, replay.json and player.html. They replace those of an earlier replay there.',
          ),
      }),
      annotations: { destructiveHint: false, openWorldHint: false },
    },
    async ({ paths: given, artifacts }, signal) => {
      latest = undefined;
      const report = await replay(given, { artifacts, screenshots: true, signal });
      latest = new Review(report);
      const failures = failuresIn(report);
      return {
        parts: [
          tally(report),
          describeResults([...failures, ...report.results.filter(({ verdict }) => verdict === 'skipped')]),
          describeProblems(report),
          artifacts !== undefined && describeArtifacts(report),
          remediesFor(failures),
        ],
        isError: errorsIn(report) > 0,
      };
    },
  );

  addTool(
    server,
    'diff',
    {
      title: 'Read the diff',
      description:
        'Show what differed in the latest replay: each distinct change once, with its id for bless, and then the diff of each fixture that did not pass. A screenshot comes as three pictures: expected, actual, and the changed pixels. It runs nothing.',
      inputSchema: z.strictObject({
        change: z.string().optional().describe('Show only the change with this id, whole.'),
        fixture: z.string().optional().describe('Show only the diff of this fixture, named as replay did.'),
      }),
      annotations: { readOnlyHint: true, openWorldHint: false },
    },
    ({ change, fixture }) => {
      if (change === undefined && fixture === undefined) return { parts: review().showAll() };
      const ofFixture = fixture === undefined ? [] : review().showFixture(fixture);
      return { parts: [...(change === undefined ? [] : review().showChange(change)), ...ofFixture] };
    },
  );

  addTool(
    server,
    'bless',
    {
      title: 'Bless changes',
      description:
        'Accept changes that diff has shown you as the new expected text or screenshots. It replays the fixtures that had them, and writes only those changes. It cannot bless a fixture that is diverged or unstable, and cannot be forced. Bless only what you meant to change.',
      inputSchema: z.strictObject({ changes: z.array(z.string()).min(1).describe('Ids from diff.') }),
      annotations: { destructiveHint: true, idempotentHint: true, openWorldHint: false },
    },
    ({ changes }, signal) => blessShown(review(), changes, signal),
  );

  addTool(
    server,
    'check',
    {
      title: 'Ask the gate',
      description:
        'Ask the gate, as CI does with "retake check". It fails while a fixture or retake.jsonc is invalid, or something that "require" in retake.jsonc demands has no fixture, and says what to record. It runs nothing, so call replay too.',
      inputSchema: z.strictObject({ paths }),
      annotations: { readOnlyHint: true, openWorldHint: false },
    },
    async ({ paths: given }) => {
      const report = await check(given);
      const errors = errorsIn(report);
      const found = `${counted(report.results.length, 'fixture')}, ${counted(errors, 'error')}`;
      return {
        parts: [
          `The gate ${errors > 0 ? 'fails' : 'passes'}: ${found}.`,
          describeProblems(report),
          errors === 0 && 'Nothing was replayed. To know that the fixtures pass, call replay.',
        ],
        isError: errors > 0,
      };
    },
  );
}

async function blessShown(review: Review, ids: readonly string[], signal: AbortSignal): Promise<Answer> {
  const fixtures = new Set(review.toBless(ids).flatMap((group) => group.fixtures));
  const report = await bless([...fixtures], { groups: ids, signal }).catch((error: unknown) => {
    const [why] = messageOf(error).split(' The "groups"');
    throw new Error(
      `The fixtures no longer replay as you were shown: ${why ?? ''} Call replay and diff again.`,
    );
  });
  const written = report.results.filter(({ blessed }) => blessed);
  const refused = failuresIn(report).filter(({ blessed }) => !blessed);
  const pending = written.filter((result) => result.pending?.length).map(({ fixture }) => fixture);
  return {
    parts: [
      `Blessed ${counted(written.length, 'fixture')}. ${listed(written.map(({ fixture }) => fixture))}`,
      pending.length > 0 && `These have other changes, which were not written: ${listed(pending)}`,
      refused.length > 0 &&
        `These were not written:\n${describeResults(refused.map((each) => ({ ...each, reason: [each.reason, each.refusal].join('\n') })))}`,
      remediesFor(refused.filter(({ verdict }) => verdict !== 'changed')),
    ],
    isError: refused.length > 0,
  };
}

function errorsIn({ problems }: Report): number {
  return problems.filter(({ severity }) => severity === 'error').length;
}
