import path from 'node:path';
import { visible } from '../base/display';
import type { Problem } from '../base/source';
import { readPlayerAssets } from '../engine/export/assets';
import { readFixture } from '../formats/formats';
import { isFlow } from '../model/flow';
import { playerPage } from '../player/html';
import type { PageContent } from '../player/model';
import { timelineOf } from '../player/timeline';
import { secretsOf } from '../project/placeholders';
import type { Context } from './context';
import { hasDiff, outputIdOf } from './report';
import type { LastResult } from './results';

/** The player itself runs nothing, so it works in an untrusted workspace. */
export function registerPlayer(context: Context): void {
  context.channel.answer('retake/playerPage', () => playerPage(readPlayerAssets()));
  context.channel.answer('retake/playerShow', ({ path: file, isReplaying = false }) =>
    JSON.stringify(showOf(file, isReplaying, context)),
  );
  context.channel.answer('retake/lacksVideo', ({ path: file }) => {
    const { workspace, results } = context;
    const [fixture, held] = [readFixture(workspace.projects.read(file)), results.get(file)];
    return (
      workspace.trusted && fixture.ok && isFlow(fixture.value) && (!held?.current?.artifacts || held.outdated)
    );
  });
}

function showOf(file: string, isReplaying: boolean, { workspace, results }: Context): PageContent {
  const fixture = readFixture(workspace.projects.read(file));
  if (!fixture.ok) return unplayable(fixture.problems[0]);
  // Only the config knows which secrets to hide.
  const project = workspace.projects.projectOf(path.dirname(file));
  if (!project.ok) return unplayable(project.problems[0]);
  const held = results.get(file);
  return {
    timeline: timelineOf(fixture.value, secretsOf(project.value), held?.current),
    notice: isReplaying ? 'Replaying, to make the video…' : held && noticeOf(held),
    outputId: held && outputIdOf(held.replayed),
  };
}

function noticeOf({ current, outdated }: LastResult): string | undefined {
  if (!current) return 'The fixture or its config has changed since the last replay.';
  if (outdated) return 'The program has changed since the last replay.';
  if (hasDiff(current)) return undefined;
  return current.verdict === 'passed'
    ? 'The last replay passed.'
    : visible(`The last replay's verdict is ${current.verdict}: ${current.reason}`);
}

function unplayable({ path: file, range, message }: Problem): PageContent {
  return { notice: visible(`${path.basename(file)}:${range.start.line + 1}: ${message}`) };
}
