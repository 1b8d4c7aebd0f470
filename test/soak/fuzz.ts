import { EDIT_FUZZERS } from './fuzz-edits';
import { READER_FUZZERS } from './fuzz-readers';

/** Gives each reader and each edit `count` cases. True if none crashed, hung or did wrong. */
export function soakFuzz(count: number): boolean {
  return [...READER_FUZZERS, ...EDIT_FUZZERS].map((fuzz) => fuzz(count)).every(Boolean);
}
