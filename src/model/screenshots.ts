import { createHash } from 'node:crypto';
import { basename, join } from 'node:path';
import { decodeBytes, encodeBytes } from '../base/bytes';
import { remember } from '../base/remember';
import { withCompanions, type Companion, type Source } from '../base/source';
import { eventsOf, type EventOf, type Fixture } from './fixture';

export interface Region {
  x: number;
  y: number;
  width: number;
  height: number;
}

/** A picture of a desktop, and how another may differ from it. */
export interface Screenshot {
  /** Absent if its file is missing. */
  png?: Uint8Array;
  /** How many pixels may differ. */
  tolerance?: number;
  ignore?: readonly Region[];
}

const FOLDER_ENDING = '.screenshots';

const bytesByCompanion = new WeakMap<Companion, Uint8Array>();

/** It goes by the fixture's name, so that a copy of a fixture never shares the pictures that a bless replaces. */
export function screenshotFolder(fixture: string): string {
  return fixture.replace(/\.session\.json$/, '') + FOLDER_ENDING;
}

export function isScreenshotFolder(path: string): boolean {
  return path.endsWith(FOLDER_ENDING);
}

export function isScreenshotFile(path: string): boolean {
  return /\.screenshots[\\/][^\\/]+\.png$/.test(path);
}

export function screenshotPath({ path }: Source, { data }: EventOf<'screenshot'>): string {
  return join(screenshotFolder(path), data.file);
}

export function screenshotOf({ source, metadata }: Fixture, event: EventOf<'screenshot'>): Screenshot {
  const path = screenshotPath(source, event);
  const file = source.companions?.files.find((each) => each.path === path);
  return {
    png: file && remember(bytesByCompanion, file, () => encodeBytes(file.text)),
    tolerance: event.data.tolerance ?? metadata.desktop?.tolerance,
    ignore: [...(metadata.desktop?.ignore ?? []), ...(event.data.ignore ?? [])],
  };
}

export function screenshotsOf(fixture: Fixture): Screenshot[] {
  return eventsOf(fixture, 'screenshot').map((event) => screenshotOf(fixture, event));
}

/** A line that stands for a picture where only text can. */
export function nameOfPicture(png: Uint8Array | undefined): string {
  return png ? `picture ${createHash('sha256').update(png).digest('hex').slice(0, 12)}\n` : 'no picture\n';
}

/** `source` with these pictures, by the names of their files. One with no bytes is removed. */
export function withPictures(source: Source, pictures: Iterable<[string, Uint8Array | undefined]>): Source {
  return withCompanions(
    source,
    Array.from(pictures, ([name, png]) => ({
      path: join(screenshotFolder(source.path), name),
      text: png && decodeBytes(Buffer.from(png)),
    })),
  );
}

/** A new recording under another name, with its pictures. */
export function savedAs(source: Source, path: string): Source {
  const { companions } = source;
  const move = (file: Companion) =>
    isScreenshotFile(file.path) ? { ...file, path: join(screenshotFolder(path), basename(file.path)) } : file;
  return { ...source, path, companions: companions && { ...companions, files: companions.files.map(move) } };
}
