import { remember } from '../../base/remember';
import { markChangedPixels } from '../../compare/pictures';
import type { PicturePair } from '../../model/hunks';

/** An editor asks for the same timeline again and again. */
const markedByPair = new WeakMap<PicturePair, Uint8Array | undefined>();

export function changedPixelsOf(pair: PicturePair): Uint8Array | undefined {
  const { expected, actual, ignore } = pair;
  return remember(markedByPair, pair, () => expected && markChangedPixels(expected, actual, ignore));
}

export function base64Of(bytes: Uint8Array): string {
  return Buffer.from(bytes).toString('base64');
}

/** The pictures of a page, each once however often it is shown. */
export class PictureList {
  private readonly indexes = new Map<string, number>();

  indexOf(png: Uint8Array | undefined): number | undefined {
    return png && remember(this.indexes, base64Of(png), () => this.indexes.size);
  }

  all(): string[] {
    return [...this.indexes.keys()];
  }
}
