import { createHash } from 'node:crypto';
import path from 'node:path';
import { visible } from '../../base/display';
import { mapStrings } from '../../base/values';

import type { Result } from '../../compare/result';
import { videoTimeOf } from '../../model/artifacts';
import { viewOf } from '../../model/channels';
import { eventsOf, placeOfEvent, type Fixture } from '../../model/fixture';
import { describeAction, describeTarget } from '../../model/flow';
import { relativePath } from '../../os/disk';
import { performedActions } from '../../player/flow/performed';
import { changedPixelsOf } from '../../player/flow/pictures';
import { secretsOf } from '../../project/placeholders';
import type { Project } from '../../project/project';
import { hidden } from '../../secrets/shown';
import { diffLines, plain } from '../report/diff-text';

export const DOCUMENT_NAME = 'replay.json';

export const WRITER = 'retake';

/** What tells one fixture's artifacts from another's, wherever they have been copied to. */
export function identityOf({ source }: Fixture, { root }: Project) {
  const fixture = relativePath(root, source.path);
  return {
    fixture: fixture.startsWith('../') ? path.basename(fixture) : fixture,
    fixtureDigest: createHash('sha256').update(source.text.replaceAll('\r\n', '\n')).digest('hex'),
  };
}

/** The video and pictures of a replay by their names, and its replay.json, which docs/reference/artifacts.md describes. */
export function describeReplay(fixture: Fixture, project: Project, result: Result) {
  const { artifacts, verdict, reason, detail, hunks } = result;
  const files = new Map<string, Uint8Array>();
  const named = (name: string, bytes: Uint8Array | undefined) => {
    if (bytes) files.set(name, bytes);
    return bytes && name;
  };
  const timed = (timeMs: number) => ({
    timeMs,
    videoMs: artifacts?.video && videoTimeOf(artifacts, timeMs),
  });
  const frameName = (index: number) => `frame-${String(index + 1).padStart(2, '0')}.png`;
  const performed = performedActions(fixture, result);
  const secrets = secretsOf(project);
  const shown = <T>(texts: T) => mapStrings(texts, (text) => visible(hidden(text, secrets)));

  const actions = eventsOf(fixture, 'action').map((event) => {
    const own = performed.get(event.index);
    return {
      line: placeOfEvent(fixture, event).range.start.line + 1,
      do: event.data.do,
      target: describeTarget(shown(event.data)),
      label: describeAction(shown(event.data)),
      status: own ? (own.failure === undefined ? 'done' : 'failed') : 'skipped',
      ...(own && { ...timed(own.timeMs), endMs: own.endMs }),
      frame: own?.frame === undefined ? undefined : frameName(own.frame),
      failure: own?.failure && shown(own.failure),
    };
  });
  const screenshots = hunks.flatMap(({ channel, pictures, range }) => {
    if (!pictures) return [];
    const { expected, actual, changedPixels } = pictures;
    const stem = `screenshot-${(viewOf(channel)?.index ?? 0) + 1}`;
    return {
      line: range.start.line + 1,
      changedPixels,
      expected: named(`${stem}-expected.png`, expected),
      actual: named(`${stem}-actual.png`, actual),
      changed: named(`${stem}-changed.png`, changedPixelsOf(pictures)),
    };
  });
  const document = {
    writer: WRITER,
    ...identityOf(fixture, project),
    verdict,
    reason: visible(detail === undefined ? reason : `${reason}\n${detail}`),
    diff: Array.from(diffLines(hunks, plain), (line) => `${line}\n`).join(''),
    ...artifacts?.size,
    durationMs: artifacts?.durationMs,
    slowdown: artifacts?.slowdown,
    video: artifacts?.video && named(`video.${artifacts.video.type}`, artifacts.video.bytes),
    noVideo: artifacts?.noVideo,
    actions,
    frames: (artifacts?.keyFrames ?? []).map(({ timeMs, png, change }, index) => ({
      file: named(frameName(index), png),
      ...timed(timeMs),
      change: Number(change.toPrecision(3)),
    })),
    screenshots,
    log: (artifacts?.log ?? []).map(({ timeMs, source, text, isError }) => {
      const frame = artifacts?.keyFrames.findLastIndex((each) => each.timeMs <= timeMs) ?? -1;
      return {
        ...timed(timeMs),
        frame: frame < 0 ? undefined : frameName(frame),
        source,
        text: shown(text),
        isError,
      };
    }),
  };
  return { document, files };
}
