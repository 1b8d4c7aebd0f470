import { mkdirSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { errorAt, startOf, warningAt, type Problem } from '../../base/source';
import type { Result } from '../../compare/result';
import { readFixture } from '../../formats/formats';
import { PAGE_NAME } from '../../model/artifacts';
import type { Fixture } from '../../model/fixture';
import { isFlow } from '../../model/flow';
import { describeSystemError, realPathOf } from '../../os/disk';
import { playerPage } from '../../player/html';
import { fixtureTest } from '../../project/discover';
import { secretsOf } from '../../project/placeholders';
import type { Project } from '../../project/project';
import type { Projects } from '../../project/projects';
import { readPlayerAssets } from '../export/assets';
import { timelineToShare } from '../export/export';
import { describeReplay, DOCUMENT_NAME } from './document';
import { isTaken, removeReplay, replaysIn } from './earlier';

const LONGEST_NAME = 60;
const TAKEN_FOR_FIXTURE = `a ${DOCUMENT_NAME} there would be taken for a fixture`;

/**
 * Writes a folder for each flow of one run. Run with `artifacts: true`, and pass each result through `write` as it
 * comes, so that the videos are never all in memory.
 */
export class ArtifactsWriter {
  /** Some flow's files could not be written. Its result says why, among its warnings. */
  hasFailed = false;
  private readonly root: string;

  /** It removes what an earlier run wrote there. It throws if the folder cannot be used. */
  constructor(
    folder: string,
    private readonly projects: Projects,
  ) {
    this.root = path.resolve(folder);
    try {
      if (folder === '') throw new Error('the name is empty');
      this.checkPlace('flow');
      mkdirSync(this.root, { recursive: true });
      replaysIn(this.root).forEach(removeReplay);
    } catch (error) {
      throw new Error(this.explain(error), { cause: error });
    }
  }

  /** Returns the result without its artifacts, and for a flow with `artifactsFolder`. It never throws. */
  write(result: Result): Result {
    const { artifacts, ...rest } = result;
    if (result.verdict === 'skipped' || (result.verdict === 'passed' && !artifacts)) return rest;
    const fixture = readFixture(this.projects.read(result.path));
    const project = this.projects.projectOf(path.dirname(result.path));
    if (!fixture.ok || !project.ok || !isFlow(fixture.value)) return rest;
    const place = startOf(result.path);
    const adding = (problem: Problem) => ({ ...rest, warnings: [...(rest.warnings ?? []), problem] });
    try {
      const artifactsFolder = this.writeFlow(fixture.value, project.value, result);
      const lack = artifacts?.noVideo;
      return {
        ...(lack ? adding(warningAt(place, `there is no video, since ${lack}`)) : rest),
        artifactsFolder,
      };
    } catch (error) {
      this.hasFailed = true;
      return adding(errorAt(place, this.explain(error)));
    }
  }

  private writeFlow(fixture: Fixture, project: Project, result: Result): string {
    const { document, files } = describeReplay(fixture, project, result);
    const { verdict, reason } = document;
    const timeline = timelineToShare(fixture, secretsOf(project), result);
    const notice =
      verdict === 'passed' ? 'The replay passed.' : `The replay's verdict is ${verdict}: ${reason}`;
    const page = playerPage(readPlayerAssets(), {
      timeline,
      notice: timeline.comparison ? undefined : notice,
    });
    files.set(PAGE_NAME, Buffer.from(page));

    const folder = this.freeFolder(document.fixture);
    mkdirSync(folder, { recursive: true });
    // The list comes first, so that the next run can remove whatever this one gets to write.
    const listed = Buffer.from(
      `${JSON.stringify({ ...document, files: [...files.keys()] }, undefined, 2)}\n`,
    );
    for (const [name, bytes] of [[DOCUMENT_NAME, listed] as const, ...files])
      writeFileSync(path.join(folder, name), bytes, { flag: 'wx' });
    return folder;
  }

  /** Named after the fixture, with a number if another flow or someone else has that name. */
  private freeFolder(fixture: string): string {
    const words = fixture.replace(/(?:\.session)?\.json$/, '').match(/[\p{L}\p{N}_]+/gu) ?? ['flow'];
    const stem = words.join('-').slice(-LONGEST_NAME).toWellFormed().replace(/^-/, '');

    let name = stem;
    for (let number = 2; isTaken(path.join(this.root, name)); number++) name = `${stem}-${number}`;
    this.checkPlace(name);
    return path.join(this.root, name);
  }

  private checkPlace(name: string): void {
    const files = [this.root, realPathOf(this.root)].map((root) => path.join(root, name, DOCUMENT_NAME));
    if (files.some(fixtureTest(this.projects))) throw new Error(TAKEN_FOR_FIXTURE);
  }

  private explain(error: unknown): string {
    return `cannot write artifacts to "${this.root}": ${describeSystemError(error)}. Name another folder.`;
  }
}
