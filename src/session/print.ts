import { encodeBytes } from './bytes';
import { splitLines } from './channels';
import { printValue } from './values';

export interface NewEvent {
  time_ms: number;
  kind: string;
  data: object;
}

/** A new fixture in Loop's layout: two spaces, and each line of output on a line of its own. */
export function printFixture(metadata: object, events: readonly NewEvent[]): string {
  return `${printValue({ metadata, events }, { indent: '  ' })}\n`;
}

export function storedContent(text: string): { lines: string[] } | { base64: string } {
  return text.isWellFormed() ? { lines: splitLines(text) } : { base64: encodeBytes(text).toString('base64') };
}
