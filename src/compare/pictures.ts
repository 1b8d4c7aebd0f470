import { createHash } from 'node:crypto';
import pixelmatch from 'pixelmatch';
import type * as PngJs from 'pngjs';
import { remember } from '../base/remember';
import { unlessThrown } from '../base/unless-thrown';
import type { PixelSize } from '../model/flow';
import type { Region } from '../model/screenshots';

/** Four bytes for each pixel: red, green, blue and alpha. */
export interface Pixels extends PixelSize {
  data: Buffer;
}

/** Smoothed edges count too, since a changed digit in small type is little else. */
const SENSITIVITY = { threshold: 0.01, includeAA: true };
/** A faint tint under the pointer is no sign that an action did something. */
const PLAIN_TO_SEE = { ...SENSITIVITY, threshold: 0.05 };
const CARET_PIXELS = { width: 4, height: 100 };
const PAETH_FILTER = 4;
const RGB = 2;

const pixelsByPng = new WeakMap<Uint8Array, Pixels | undefined>();

function pngJs(): typeof PngJs {
  // eslint-disable-next-line @typescript-eslint/no-require-imports -- Only flows pay for it, and comparing is synchronous.
  return require('pngjs') as typeof PngJs;
}

/** Undefined for what is no PNG. */
export function decodePng(png: Uint8Array): Pixels | undefined {
  return unlessThrown(() => pngJs().PNG.sync.read(Buffer.from(png)));
}

/** The same, for a picture that is compared again and again. */
export function pixelsOf(png: Uint8Array): Pixels | undefined {
  return remember(pixelsByPng, png, () => decodePng(png));
}

export function encodePng(pixels: Pixels): Uint8Array {
  const { PNG } = pngJs();
  const png = PNG.sync.write(Object.assign(new PNG(), pixels), { filterType: PAETH_FILTER, colorType: RGB });
  pixelsByPng.set(png, pixels);
  return png;
}

/** All of them, if the sizes differ. With `marked`, it draws the changed pixels there in red, on a pale copy of `before`. */
export function countChangedPixels(
  before: Pixels,
  after: Pixels,
  ignore: readonly Region[] = [],
  marked?: Buffer,
): number {
  const { width, height } = after;
  if (before.width !== width || before.height !== height) return width * height;
  const ignoreMask = ignore.length > 0 ? maskOf(ignore, after) : undefined;
  return pixelmatch(before.data, after.data, marked, width, height, { ...SENSITIVITY, ignoreMask });
}

/** A picture of where two others differ. Undefined if they cannot be laid over each other. */
export function markChangedPixels(
  expected: Uint8Array,
  actual: Uint8Array,
  ignore?: readonly Region[],
): Uint8Array | undefined {
  const [before, after] = [pixelsOf(expected), pixelsOf(actual)];
  if (!before || before.width !== after?.width || before.height !== after.height) return undefined;
  const data = Buffer.alloc(after.data.length);
  countChangedPixels(before, after, ignore, data);
  return encodePng({ width: after.width, height: after.height, data });
}

/** The smallest region that holds every pixel that differs. Undefined if none does, or they cannot be laid over each other. */
export function changedRegion(
  first: Uint8Array,
  second: Uint8Array,
  ignore: readonly Region[] = [],
): Region | undefined {
  const [before, after] = [pixelsOf(first), pixelsOf(second)];
  if (!before || before.width !== after?.width || before.height !== after.height) return undefined;
  const ignored = maskOf(ignore, after);
  const rowBytes = after.width * 4;
  const rowOf = ({ data }: Pixels, y: number) => data.subarray(y * rowBytes, (y + 1) * rowBytes);
  return regionWhere(
    after,
    (index) => before.data.readUInt32BE(index * 4) !== after.data.readUInt32BE(index * 4) && !ignored[index],
    (y) => rowOf(before, y).equals(rowOf(after, y)),
  );
}

/** Equal for regions that look the same, wherever they are. */
export function digestOfRegion(png: Uint8Array, region: Region, ignore: readonly Region[] = []): string {
  const [pixels, hash] = [pixelsOf(png), createHash('sha256').update(`${region.width} `)];
  if (!pixels) return '';
  const ignored = maskOf(ignore, pixels);
  for (let y = region.y; y < region.y + region.height; y++) {
    const start = y * pixels.width + region.x;
    const row = pixels.data.subarray(start * 4, (start + region.width) * 4);
    hash.update(row.map((byte, at) => (ignored[start + (at >> 2)] ? 0 : byte)));
  }
  return hash.digest('hex');
}

/** Whether they differ in no more than an upright line, as they do when a caret blinks. */
export function differsByCaret(first: Uint8Array, second: Uint8Array, ignore?: readonly Region[]): boolean {
  const region = changedRegion(first, second, ignore);
  return region !== undefined && region.width <= CARET_PIXELS.width && region.height <= CARET_PIXELS.height;
}

/** The share of the pixels that differ, from 0 to 1. A desktop is black around its windows, and that does not count. */
export function changedShare(first: Uint8Array, second: Uint8Array): number {
  const [before, after] = [pixelsOf(first), pixelsOf(second)];
  if (!before || before.width !== after?.width || before.height !== after.height) return 1;
  const changed = pixelmatch(before.data, after.data, undefined, after.width, after.height, PLAIN_TO_SEE);
  return Math.min(1, changed / Math.max(usedArea(before), usedArea(after), 1));
}

function usedArea(pixels: Pixels): number {
  const region = regionWhere(pixels, (index) => pixels.data.readUIntBE(index * 4, 3) !== 0);
  return region ? region.width * region.height : 0;
}

function regionWhere(
  { width, height }: PixelSize,
  holds: (index: number) => boolean,
  skipsRow?: (y: number) => boolean,
): Region | undefined {
  let [left, right, top, bottom] = [width, -1, height, -1];
  for (let y = 0; y < height; y++) {
    if (skipsRow?.(y)) continue;
    for (let x = 0; x < width; x++) {
      if (!holds(y * width + x)) continue;
      left = Math.min(left, x);
      right = Math.max(right, x);
      top = Math.min(top, y);
      bottom = y;
    }
  }
  return right < 0 ? undefined : { x: left, y: top, width: right - left + 1, height: bottom - top + 1 };
}

/** One byte for each pixel, which is set within the regions. */
function maskOf(regions: readonly Region[], size: PixelSize): Uint8Array {
  const mask = new Uint8Array(size.width * size.height);
  for (const { x, y, width, height } of regions)
    for (let row = y; row < Math.min(y + height, size.height); row++)
      mask.fill(1, row * size.width + x, row * size.width + Math.min(x + width, size.width));
  return mask;
}
