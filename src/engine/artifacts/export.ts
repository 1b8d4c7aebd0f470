import { readFileSync } from 'node:fs';
import path from 'node:path';
import { errorAt, failure, startOf, type Parsed } from '../../base/source';
import { PAGE_NAME } from '../../model/artifacts';
import type { Fixture } from '../../model/fixture';
import { isFlow } from '../../model/flow';
import { describeSystemError } from '../../os/disk';
import type { Project } from '../../project/project';
import type { Format } from '../export/export';
import { DOCUMENT_NAME, identityOf } from './document';
import { replayIn, replaysIn } from './earlier';

const FILES: Partial<Record<Format, string>> = { html: PAGE_NAME, mp4: 'video.mp4', json: DOCUMENT_NAME };

/** What a run wrote for this flow. `folder` is that of the run, or the flow's own. */
export function exportArtifact(
  fixture: Fixture,
  project: Project,
  folder: string,
  format: Format,
): Parsed<Buffer> {
  const refuse = (message: string) => failure(errorAt(startOf(fixture.source.path), message));
  const [name, identity] = [FILES[format], identityOf(fixture, project)];
  const remedy = 'Write them with "retake run --artifacts".';
  if (!isFlow(fixture))
    return refuse('only a browser or desktop flow has artifacts. Leave out "--artifacts".');
  if (!name) return refuse(`artifacts have no ${format} form. Choose html, mp4 or json.`);
  try {
    const own = [replayIn(folder) ?? replaysIn(folder)]
      .flat()
      .filter((each) => each.fixture === identity.fixture);
    const replay = own.find((each) => each.fixtureDigest === identity.fixtureDigest);
    if (!replay)
      return refuse(
        own.length > 0
          ? `the fixture has changed since the artifacts in "${folder}" were written. ${remedy}`
          : `"${folder}" has no artifacts of this flow. ${remedy}`,
      );
    if (replay.files.includes(name) || name === DOCUMENT_NAME)
      return { ok: true, value: readFileSync(path.join(replay.folder, name)) };
    return refuse(
      replay.files.includes('video.webm')
        ? `its video is no MP4, since that ffmpeg has no libx264. Take ${path.join(replay.folder, 'video.webm')}.`
        : `that replay has no video, since ${replay.noVideo ?? 'it showed nothing. Export it as html to see why.'}`,
    );
  } catch (error) {
    return refuse(`cannot read the artifacts in "${folder}": ${describeSystemError(error)}. ${remedy}`);
  }
}
