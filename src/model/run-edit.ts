import type { Value } from '../base/values';
import type { Metadata } from './schema';

/** A recorded event that stays, with the data and the time that it is to have. Without them it keeps its own. */
export interface Kept {
  index: number;
  data?: Map<string, Value>;
  timeMs?: number;
}

/** How a recording becomes that of a new run. */
export interface RunEdit {
  /** The keys of the metadata that are to be as in the new run. */
  metadata: readonly (keyof Metadata)[];
  /** All other recorded events go. */
  kept: readonly Kept[];
  /** Events of the new run, each to follow the recorded event at `after`, or with -1 to come first. */
  added: readonly { index: number; after: number; timeMs: number }[];
}
