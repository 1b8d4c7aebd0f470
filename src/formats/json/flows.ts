import { basename } from 'node:path';
import {
  errorAt,
  warningAt,
  withCompanions,
  type Companions,
  type Problem,
  type Source,
} from '../../base/source';
import { findActionFault } from '../../model/action-schema';
import { eventsOfScreenshot } from '../../model/channels';
import {
  eventsIn,
  eventsOf,
  onlyStep,
  placeInMetadata,
  placeOfEvent,
  type Fixture,
} from '../../model/fixture';
import { faceOf } from '../../model/flow';
import { flowData } from '../../model/flow-schema';
import type { Hunk } from '../../model/hunks';
import { screenshotFolder, screenshotOf, screenshotPath, withPictures } from '../../model/screenshots';
import type { Disk } from '../format';

const PNG_SIGNATURE = Buffer.from('\x89PNG\r\n\x1a\n', 'latin1');
const NOT_IN_FLOWS = ['run', 'stdin', 'stdout', 'stderr', 'signal', 'screen', 'resize', 'wait'];

/** The pictures of a desktop flow. No other fixture costs a look at the disk. */
export function gatherScreenshots({ path, text }: Source, disk: Disk): Companions | undefined {
  const folder = text.includes('"desktop"') ? screenshotFolder(path) : undefined;
  if (folder === undefined || !disk.isFolder(folder)) return undefined;
  return { files: disk.filesBelow(folder), folders: [], variables: {} };
}

/** The first thing that does not go with the fixture's being a flow, or its being none. */
export function flowContradictions(fixture: Fixture): Problem[] {
  const { metadata } = fixture;
  const [, second] = (['terminal', 'browser', 'desktop'] as const).filter((key) => metadata[key]);
  if (second) {
    const message = 'a fixture has only one of "terminal", "browser" and "desktop". Remove the others.';
    return [errorAt(placeInMetadata(fixture, [second], 'name'), message)];
  }
  const face = faceOf(metadata);
  const files = new Set<string>();
  for (const event of eventsIn(fixture)) {
    const { kind } = event;
    const needed = kind === 'screenshot' ? 'desktop' : 'browser';
    let message: string | undefined;
    if (kind === 'action' && face) message = findActionFault(event.data, face);
    else if (face && NOT_IN_FLOWS.includes(kind))
      message = `a flow has no "${kind}" events. It is one command, whose output is only a log. Remove the event.`;
    else if (Object.hasOwn(flowData, kind) && !metadata[needed])
      message = `"${kind}" events need "${needed}" in "metadata". Add that, or remove the event.`;
    else if (kind === 'screenshot' && files.size === files.add(event.data.file.toLowerCase()).size)
      message = `"${event.data.file}" is the file of an earlier screenshot too. Give each its own.`;
    if (message !== undefined) return [errorAt(placeOfEvent(fixture, event), message)];
  }
  return [];
}

/** One for each screenshot that has no picture. Whether a PNG is whole is left to a replay. */
export function screenshotWarnings(fixture: Fixture): Problem[] {
  if (!fixture.metadata.desktop) return [];
  return eventsOf(fixture, 'screenshot').flatMap((event) => {
    const { png } = screenshotOf(fixture, event);
    if (png && Buffer.compare(png.subarray(0, PNG_SIGNATURE.length), PNG_SIGNATURE) === 0) return [];
    const file = `${basename(screenshotFolder(fixture.source.path))}/${event.data.file}`;
    const message = png
      ? `${file} is no PNG. Restore it, such as with "git lfs pull", or bless the fixture to replace it.`
      : `${file} is missing. If the fixture was renamed, rename its folder of screenshots too. A bless makes a new picture.`;
    return warningAt(placeOfEvent(fixture, event), message);
  });
}

/** `source`, which is an edit of `fixture`, with the new pictures of the hunks. */
export function withBlessedPictures(source: Source, fixture: Fixture, hunks: readonly Hunk[]): Source {
  return withPictures(
    source,
    hunks.flatMap(({ channel, pictures }) =>
      pictures
        ? eventsOfScreenshot(onlyStep(fixture), channel).map(({ data }): [string, Uint8Array] => [
            data.file,
            pictures.actual,
          ])
        : [],
    ),
  );
}

/** `source`, which is an edit of `old`, with the pictures of `newRun` in place of the old ones. Other files stay. */
export function withPicturesOf(source: Source, old: Fixture, newRun: Fixture): Source {
  const gone = eventsOf(old, 'screenshot').map((event) => ({ path: screenshotPath(source, event) }));
  return withPictures(
    withCompanions(source, gone),
    eventsOf(newRun, 'screenshot').map((event) => [event.data.file, screenshotOf(newRun, event).png]),
  );
}
