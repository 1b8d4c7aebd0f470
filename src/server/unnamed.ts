import path from 'node:path';
import { messageOf, visible } from '../base/display';
import { groupBy } from '../base/group-by';
import { globsFor, withFixtureGlobs } from '../engine/name-transcripts';
import { createFixture, fixtureWriter, type Buffers } from '../engine/write';
import { formatFor } from '../formats/formats';
import { relativePath } from '../os/disk';
import { CONFIG_NAME } from '../project/config';
import { fixtureTest, transcriptsAmong } from '../project/discover';
import { globMatcher } from '../project/globs';
import type { Projects } from '../project/projects';
import type { Context } from './context';
import type { Answer, FixtureGlob } from './protocol';

/** A transcript runs only once a config names it. These requests find the others, and name those that the user chose. */
export function answerUnnamed({ channel, workspace }: Context, buffers: Buffers): void {
  channel.answer('retake/unnamed', ({ path: file, search }) => {
    if (search) workspace.search();
    const projects = workspace.freshProjects();
    const isFixture = fixtureTest(projects);
    const files = file === undefined ? workspace.discovery.unnamed : [file];
    const unnamed = files.filter((each) => formatFor({ path: each }).transcripts && !isFixture(each));
    return globsOf(transcriptsAmong(unnamed, projects), projects);
  });

  channel.answer('retake/name', async ({ globs }) => {
    workspace.beginAction();
    const answer: Answer<'retake/name'> = { configs: [], refused: [] };
    for (const [root, own] of groupBy(globs, (each) => each.root)) {
      const config = path.join(root, CONFIG_NAME);
      const names = own.map(({ glob }) => glob);
      const fault = await addGlobs(config, names, workspace.freshProjects(), buffers).catch(messageOf);
      if (fault === undefined) answer.configs.push(config);
      else answer.refused.push({ path: config, reason: visible(fault) });
    }
    workspace.noteWritten(answer.configs);
    return answer;
  });
}

/** A faulty config cannot be added to, so its transcripts are left out. */
function globsOf(transcripts: readonly string[], projects: Projects): FixtureGlob[] {
  const byRoot = groupBy(transcripts, (file) => {
    const project = projects.projectOf(path.dirname(file));
    return project.ok ? project.value.root : undefined;
  });
  return [...byRoot].flatMap(([root, files]) =>
    root === undefined
      ? []
      : globsFor(root, files).map((glob) => {
          const matches = globMatcher([glob], { dot: true });
          const paths = files.filter((file) => matches(relativePath(root, file)));
          return { root, glob, paths, isSuggested: !glob.endsWith('.md') };
        }),
  );
}

/** Returns why it wrote nothing. */
async function addGlobs(
  config: string,
  globs: readonly string[],
  projects: Projects,
  buffers: Buffers,
): Promise<string | undefined> {
  const project = projects.projectOf(path.dirname(config));
  if (!project.ok) return project.problems[0].message;
  const before = project.value.configSource;
  if (before && before.path !== config) return 'another config now applies there. Run the command again.';
  const text = withFixtureGlobs(before, globs);
  const outcome = await (before ? fixtureWriter(buffers)({ before, text }) : createFixture(config, text));
  return outcome.kind === 'written' ? undefined : outcome.reason;
}
