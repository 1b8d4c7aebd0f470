import { encodeBytes } from '../base/bytes';
import { splitLines } from '../base/lines';
import type { StepCommand } from './fixture';
import type { Metadata } from './schema';

export interface NewEvent {
  time_ms: number;
  kind: string;
  data: object;
}

/** A fixture that is in no file yet. */
export interface Draft {
  metadata: Metadata;
  steps: readonly [DraftStep, ...DraftStep[]];
  /** Those of its `screenshot` events, by the names of their files. */
  pictures?: ReadonlyMap<string, Uint8Array>;
}

export interface DraftStep extends StepCommand {
  /** When it began, if it is not the first. */
  startMs?: number;
  events: readonly NewEvent[];
  runError?: string;
}

export function storedContent(text: string): { lines: string[] } | { base64: string } {
  return text.isWellFormed() ? { lines: splitLines(text) } : { base64: encodeBytes(text).toString('base64') };
}
