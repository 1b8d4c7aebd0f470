import type { View } from '../../model/terminal';
import { layOutScreen } from '../frames';
import { spansOf } from '../spans';
import { printPicture } from './svg';

/** The picture of a screen that is in no fixture. */
export function printScreenshot(title: string, { text, cursor, size }: View): string {
  const spans = spansOf({ parts: [text], marks: [] }, new Map(), { widths: [size.cols] }).flat();
  return printPicture({ title, size, ...layOutScreen({ spans, cursor }, size) });
}
