import type { Edit } from 'jsonc-parser';
import type { Companion, Companions, Parsed, Problem, Source, Span } from '../base/source';
import type { Amendment } from '../model/amendment';
import type { Draft, NewEvent } from '../model/draft';
import type { Fixture } from '../model/fixture';
import type { Hunk } from '../model/hunks';
import type { Mask } from '../model/mask-schema';
import type { Insertion } from '../model/new-call';
import type { RunEdit } from '../model/run-edit';
import type { Metadata } from '../model/schema';

/** A syntax for fixtures. It reads text into the model, and turns a change into the smallest edit. It does no I/O. */
export interface Format {
  /** As messages call it. */
  name: string;
  /** Whether a file of this name is written in it. */
  claims(path: string): boolean;
  /** Set if its fixtures are transcripts. */
  transcripts?: TranscriptTraits;

  /** Collects the other files that the fixture depends on, if there can be any. */
  gather(source: Source, disk: Disk): Companions | undefined;
  read(source: Source): Parsed<Fixture>;
  /** What is valid, but probably not meant. `explain` says why a key is ignored, or nothing if that needs no word. */
  warningsOf(fixture: Fixture, explain: (key: string) => string | undefined): Problem[];

  /** `source`, which may be empty, with the commands of `draft` after its own. `root` is the project's. */
  withSteps(source: Source, draft: Draft, root: string): Edited;
  /** A fixture that holds a live run of the steps of `fixture`, from some step on. */
  printRun(fixture: Fixture, run: NewRun): Edited;
  /** The fixture with the hunks taken in, and every other byte as it was. */
  withText(fixture: Fixture, hunks: readonly Hunk[]): Edited;
  /** The fixture with these keys, in the newest format. One with no value is removed. */
  withSettings(fixture: Fixture, keys: Settings): Edited;
  /** What an edit of the text has cost that the model does not hold, such as a comment. It completes "the fixture". */
  findLoss(before: Fixture, after: Fixture): string | undefined;
  /** The fixture with one more exchange, and every other byte as it was. */
  withCall(fixture: Fixture, insertion: Insertion): Edited;
  /** These two give the edited fixture, or why there is none. */
  withRequests(fixture: Fixture, amendments: readonly Amendment[]): Fixture | string;
  withRun(old: Fixture, fresh: Fixture, edit: RunEdit): Fixture | string;

  /** Returns what finds a character of a piece of text in the source. It is quickest when asked in order. */
  offsetFinder(source: Source): (piece: Span, offset: number) => number;

  /** Set if a fixture holds its own metadata and traffic. */
  inline?: InlineEdits;
}

/** The metadata that every format can hold. */
export type Settings = Pick<Metadata, 'clock_start_unix' | 'clock' | 'proxy' | 'ignore'>;

/** The new source, or why the format cannot hold the change. */
export type Edited = Source | string;

export interface NewRun {
  /** The index of the step that is the first of `draft`. Those before it stay as they are. */
  from: number;
  draft: Draft;
  /** How the run's text differs from the fixture's. */
  hunks(): Hunk[];
}

export interface InlineEdits {
  addMasks(fixture: Fixture, masks: readonly Mask[]): Edit[];
  /** Before the event at `index`, it inserts a copy of that event and then `between`. */
  repeatEvent(fixture: Fixture, index: number, between: readonly NewEvent[]): Edit[];
  /** `old` with the input files of `fresh`. It is `old` itself if they are the same. */
  withInputFiles(old: Fixture, fresh: Fixture): Fixture;
  /** The index of the event that is written at `offset`, or -1. */
  eventIndexAt(fixture: Fixture, offset: number): number;
}

/** A transcript is in a format that others defined, whose files have other uses too. */
export interface TranscriptTraits {
  /** Why this file is no fixture, whatever its name says. */
  findNoFixture(source: Source): string | undefined;

  /** Whether the format's `gather` may take a file of this name. */
  isCompanion(path: string): boolean;
  /** It has a wildcard for any number of lines. */
  hasAnyLines: boolean;
}

/** What a format may ask about the files around a fixture. */
export interface Disk {
  /** Undefined if there is none. */
  file(path: string): Companion | undefined;
  /** The first of this name in `folder` or above it, within the repository. */
  nearest(folder: string, name: string): Companion | undefined;
  isFolder(path: string): boolean;
  filesBelow(folder: string): Companion[];
  variable(name: string): string | undefined;
}
