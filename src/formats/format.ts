import type { Edit } from 'jsonc-parser';
import type { Parsed, Problem, Source, Span } from '../base/source';
import type { Amendment } from '../model/amendment';
import type { Draft, NewEvent } from '../model/draft';
import type { Fixture } from '../model/fixture';
import type { Hunk } from '../model/hunks';
import type { Mask } from '../model/mask-schema';
import type { RunEdit } from '../model/run-edit';

/** A syntax for fixtures. It reads text into the model, and turns a change into the smallest edit. It does no I/O. */
export interface Format {
  /** Whether a file of this name is written in it. */
  claims(path: string): boolean;
  read(source: Source): Parsed<Fixture>;
  /** What is valid, but probably not meant. `explain` says why a key is ignored, or nothing if that needs no word. */
  warningsOf(fixture: Fixture, explain: (key: string) => string | undefined): Problem[];
  print(draft: Draft): string;

  /** The fixture's text with the hunks taken in, and every other byte as it was. */
  withText(fixture: Fixture, hunks: readonly Hunk[]): string;
  /** What an edit of the text has cost that the model does not hold, such as a comment. It completes "the fixture". */
  findLoss(before: Fixture, after: Fixture): string | undefined;
  addMasks(fixture: Fixture, masks: readonly Mask[]): Edit[];
  /** Before the event at `index`, it inserts a copy of that event and then `between`. */
  repeatEvent(fixture: Fixture, index: number, between: readonly NewEvent[]): Edit[];
  /** These two give the edited fixture, or why there is none. */
  withRequests(fixture: Fixture, amendments: readonly Amendment[]): Fixture | string;
  withRun(old: Fixture, fresh: Fixture, edit: RunEdit): Fixture | string;
  /** `old` with the input files of `fresh`. It is `old` itself if they are the same. */
  withInputFiles(old: Fixture, fresh: Fixture): Fixture;

  /** The index of the event that is written at `offset`, or -1. */
  eventIndexAt(fixture: Fixture, offset: number): number;
  /** Returns what finds a character of a piece of text in the source. It is quickest when asked in order. */
  offsetFinder(source: Source): (piece: Span, offset: number) => number;
}
