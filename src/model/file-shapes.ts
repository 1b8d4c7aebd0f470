import { eventsOf, type OneStep } from './fixture';
import { formatOf } from './schema';

/** All of a file but its name and its text. With neither `link` nor `folder`, it is a regular file. */
export interface FileShape {
  link?: string;
  folder?: true;
  /** Where either side has none, it is not compared. */
  mode?: number;
}

/** What a program's files and folders get under the umask of a replay. */
export const USUAL_MODE = { file: 0o644, folder: 0o755 };

type Stored = Omit<FileShape, 'mode'> & { mode?: string | number };

/** Of an entry of `files`, or the data of a `file` event. */
export function shapeOf({ link, folder, mode }: Stored): FileShape {
  return {
    ...(link !== undefined && { link }),
    ...(folder && { folder }),
    ...(mode !== undefined && { mode: typeof mode === 'string' ? parseInt(mode, 8) : mode }),
  };
}

export function storedShape({ link, folder, mode }: FileShape): Stored {
  return { link, folder, mode: mode === undefined ? undefined : printMode(mode) };
}

export function printMode(mode: number): string {
  return mode.toString(8).padStart(3, '0');
}

export function isRegular({ link, folder }: Stored): boolean {
  return link === undefined && !folder;
}

/** In format 1, a `mode` is a key that means nothing. */
export function recordedShapes(fixture: OneStep): Map<string, FileShape> {
  const hasModes = formatOf(fixture.metadata) >= 2;
  return new Map(
    eventsOf(fixture, 'file').map(({ data }) => [
      data.path,
      shapeOf(hasModes ? data : { ...data, mode: undefined }),
    ]),
  );
}

export function kindOf({ link, folder }: FileShape): 'link' | 'folder' | 'file' {
  if (link !== undefined) return 'link';
  return folder ? 'folder' : 'file';
}

/** Such as `run.sh, mode 755`, `latest → v2` or `logs/`. A usual mode goes without saying. */
export function describeFile(name: string, { link, folder, mode }: FileShape): string {
  if (link !== undefined) return `${name} → ${link}`;
  const isUsual = mode === undefined || mode === USUAL_MODE[folder ? 'folder' : 'file'];
  return `${name}${folder ? '/' : ''}${isUsual ? '' : `, mode ${printMode(mode)}`}`;
}
