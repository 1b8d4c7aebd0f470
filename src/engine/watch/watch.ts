import { setTimeout as delay } from 'node:timers/promises';
import { isFailure, type Result, type Verdict } from '../../compare/result';
import { statOf } from '../../os/disk';
import { FolderWatcher } from './folder-watcher';
import { WatchScope, type Effect, type Found } from './scope';

export interface Round<F extends Found> {
  found: F;
  results: Result[];
  /** The files whose change, while it ran, made the results untrustworthy. */
  outdatedBy: string[];
  /** Watched files that were newly taken for the run's own output. */
  ownOutput: string[];
  /** Fixtures that were not replayed, and that failed when they last were. */
  stillFailing: string[];
  /** The roots of projects in which no source is watched. Each is named once. */
  unwatched: string[];
  /** Whether another round follows with no further change. */
  continues: boolean;
}

export interface WatchListener<F extends Found> {
  signal: AbortSignal;
  search(): F;
  /** `changed` is empty for the first round. */
  replay(found: F, fixtures: string[], changed: string[], signal: AbortSignal): Promise<Result[]>;
  onRound(round: Round<F>): void;
  /** Whether the reports of the rounds go to `file`, which would make each start the next. */
  isReport(file: string): boolean;
}

/** A save is several events, and a checkout is many. */
const QUIET_MS = 60;
const MAX_QUIET_WAITS = 30;
/** Past this many outdated rounds in a row, the rounds themselves are the likely cause. */
const MAX_RESTARTS = 5;

/** Replays the fixtures under `targets`, then those that each change outdates, until the signal aborts. */
export function watchFixtures<F extends Found>(
  targets: readonly string[],
  listener: WatchListener<F>,
): Promise<void> {
  return new Watch(targets, listener).run();
}

/*
 * Nothing tells who wrote a file. One that changes between rounds is a person's, and cancels a round. Any
 * other source outdates the round that it changes in, unless it changed in the round before too: then
 * the build writes it.
 */
class Watch<F extends Found> {
  private readonly watcher = new FolderWatcher(
    (file, isNew) => this.heard(file, isNew),
    (error) => this.failure.abort(error),
  );
  private readonly failure = new AbortController();
  private readonly signal: AbortSignal;
  private readonly verdicts = new Map<string, Verdict>();
  private readonly stale = new Set<string>();
  /** A source that is new `mayGo` again, as the temporary file of a save does. That is then no change. */
  private readonly changed = new Map<string, Effect & { mayGo: boolean }>();
  private readonly editedByHand = new Set<string>();
  private readonly announced = new Set<string>();
  private readonly reports = new Set<string>();
  private unwatched: string[] = [];
  private writtenBefore = new Set<string>();
  private round: { cancel: AbortController; written: Set<string> } | undefined;
  private scope: WatchScope | undefined;
  private restarts = 0;
  private events = 0;
  private wake: (() => void) | undefined;

  constructor(
    private readonly targets: readonly string[],
    private readonly listener: WatchListener<F>,
  ) {
    this.signal = AbortSignal.any([listener.signal, this.failure.signal]);
    this.signal.addEventListener('abort', () => {
      this.round?.cancel.abort();
      this.wake?.();
    });
  }

  async run(): Promise<void> {
    try {
      while (!this.stopped()) {
        const isDue = await this.playRound();
        await this.quiet();
        while (!isDue && this.changedFiles().length === 0 && !this.stopped()) {
          await new Promise<void>((wake) => (this.wake = wake));
          await this.quiet();
        }
      }
      this.failure.signal.throwIfAborted();
    } finally {
      await this.watcher.close();
    }
  }

  /** Returns whether the next round is due at once. */
  private async playRound(): Promise<boolean> {
    const found = await this.survey();
    if (this.stopped()) return false;
    const failed = (fixture: string) => isFailure(this.verdicts.get(fixture));
    const changed = this.changedFiles();
    for (const { fixtures } of this.changed.values()) for (const each of fixtures) this.stale.add(each);
    const due = found.fixtures.filter((fixture) => this.stale.has(fixture) || !this.verdicts.has(fixture));
    this.stale.clear();
    this.changed.clear();

    const round = (this.round = { cancel: new AbortController(), written: new Set<string>() });
    const ordered = [...due.filter(failed), ...due.filter((fixture) => !failed(fixture))];
    const results = await this.listener.replay(found, ordered, changed, round.cancel.signal);
    // The last events of the round are still on their way.
    await this.quiet();
    this.round = undefined;
    if (this.stopped()) return false;

    const outdatedBy = this.changedFiles();
    const outdated = outdatedBy.length > 0 || round.cancel.signal.aborted;
    for (const { path, verdict, cutShort } of results) {
      if (outdated || cutShort) this.stale.add(path);
      if (!cutShort) this.verdicts.set(path, verdict);
    }
    const ownOutput = [...round.written].filter(
      (file) =>
        this.writtenBefore.has(file) && !this.changed.has(file) && !this.announced.has(file) && statOf(file),
    );
    for (const file of ownOutput) this.announced.add(file);
    this.writtenBefore = round.cancel.signal.aborted
      ? new Set([...this.writtenBefore, ...round.written])
      : round.written;
    for (const file of this.announced) if (!this.writtenBefore.has(file)) this.announced.delete(file);

    const continues = outdated && this.restarts < MAX_RESTARTS;
    // Someone may have run the build by hand, between rounds.
    if (outdated && !continues) for (const file of outdatedBy) this.editedByHand.delete(file);
    this.restarts = continues ? this.restarts + 1 : 0;
    const replayed = new Set(due);
    const stillFailing = found.fixtures.filter((fixture) => !replayed.has(fixture) && failed(fixture));
    const named = this.unwatched;
    this.unwatched = this.scope?.unwatched() ?? [];
    const unwatched = this.unwatched.filter((root) => !named.includes(root));
    this.listener.onRound({ found, results, outdatedBy, ownOutput, stillFailing, unwatched, continues });
    return continues;
  }

  private async survey(): Promise<F> {
    // Before the search too, or a fixture that is made just after it would never be heard of.
    if (!this.scope) await this.cover({ ...this.listener.search(), fixtures: [] });
    const found = this.listener.search();
    await this.cover(found);
    const present = new Set(found.fixtures);
    for (const fixture of this.verdicts.keys()) if (!present.has(fixture)) this.verdicts.delete(fixture);
    return found;
  }

  private async cover(found: Found): Promise<void> {
    this.scope = new WatchScope(this.targets, found);
    for (const root of this.scope.trees) await this.watcher.addTree(root);
    for (const folder of this.scope.folders) await this.watcher.addFolder(folder);
  }

  private heard(file: string, isNew: boolean): void {
    const effect = this.scope?.effectOf(file);
    if (effect?.isSource && this.listener.isReport(file)) this.reports.add(file);
    if (!effect || this.reports.has(file)) return;
    this.events++;
    const { round } = this;
    if (effect.isSource) (round?.written ?? this.editedByHand).add(file);
    const isByHand = !effect.isSource || this.editedByHand.has(file);
    if (!isByHand && this.writtenBefore.has(file)) return;
    const mayGo = this.changed.get(file)?.mayGo ?? (isNew && effect.isSource);
    this.changed.set(file, { ...effect, mayGo });
    if (!round) this.wake?.();
    else if (isByHand && !mayGo && this.restarts < MAX_RESTARTS) round.cancel.abort();
  }

  private changedFiles(): string[] {
    for (const [file, { mayGo }] of this.changed)
      if (this.reports.has(file) || (mayGo && !statOf(file))) this.changed.delete(file);
    return [...this.changed.keys()].sort();
  }

  private async quiet(): Promise<void> {
    for (
      let waits = 0, seen = -1;
      seen !== this.events && waits < MAX_QUIET_WAITS && !this.stopped();
      waits++
    ) {
      seen = this.events;
      await delay(QUIET_MS);
    }
  }

  private stopped(): boolean {
    return this.signal.aborted;
  }
}
