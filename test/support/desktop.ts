import { encodePng } from '../../src/compare/pictures';
import type { Region } from '../../src/model/screenshots';
import { findExecutable } from '../../src/os/executable';
import { findDesktopPrograms } from '../../src/os/flow-programs';
import { event } from './fixtures';
import { skipIfMissing } from './needs';

/** Besides a display, the tests need Tk and the programs of x11-apps. */
export function needsDesktop(context: Mocha.Context): void {
  const found = findDesktopPrograms();
  const absent = ['wish', 'xcalc'].find((name) => !findExecutable(name, process.cwd(), process.env));
  skipIfMissing(context, 'lack' in found ? found.lack : absent && `"${absent}" is not installed`);
}

export const screenshot = (number: number, more: object = {}) =>
  event('screenshot', { file: `${number}.png`, ...more });

/** 100 by 100 pixels of one colour, given as red, green and blue, with black regions on it. */
export function plainPicture(colour: Iterable<number>, ...regions: Region[]): Buffer {
  const data = Buffer.alloc(100 * 100 * 4, Buffer.from([...colour, 255]));
  for (const { x, y, width, height } of regions)
    for (let row = y; row < y + height; row++)
      data.fill(Buffer.from([0, 0, 0, 255]), (row * 100 + x) * 4, (row * 100 + x + width) * 4);
  return Buffer.from(encodePng({ width: 100, height: 100, data }));
}
