import { statOf, upFrom } from '../os/disk';
import { filesUnder } from '../project/discover';

/** An event comes no later than this after its change. An older time is another machine's clock, or another change. */
const LATEST_EVENT_MS = 2000;
const MAX_REMEMBERED = 10_000;

export interface DiskChange {
  file: string;
  /** It may have been a folder. */
  isGone: boolean;
  /** When the disk says that it changed. */
  stamped: number;
  /** The latest that it can have changed. */
  latest: number;
}

/** Collects file events, and turns them into the files that changed. */
export class DiskChanges {
  private readonly heard = new Map<string, { isNew: boolean; wasThere: boolean; at: number }>();
  /** Two watchers may report one change. */
  private readonly lastSeen = new Map<string, string>();
  private takenAt = 0;

  add(file: string, isNew: boolean): void {
    const before = this.heard.get(file) ?? { isNew, wasThere: !isNew };
    this.heard.set(file, { ...before, isNew: isNew || before.isNew, at: Date.now() });
  }

  /** A folder that appears is reported as that alone, and stands for its files. */
  take(): DiskChange[] {
    const changes = [...this.heard].flatMap(([place, { isNew, wasThere, at }]) => {
      const stats = statOf(place);
      // It came and went, as the temporary file of a save does.
      if (!stats && !wasThere) return [];
      // The removal of a file shows in the time of its folder, and a move in that of what was moved.
      const stamped = Math.floor((stats ?? upFrom(place).map(statOf).find(Boolean))?.ctimeMs ?? 0);
      const seen = [stamped, stats?.size, isNew && stats?.isDirectory() === true].join();
      if (this.lastSeen.get(place) === seen) return [];
      if (this.lastSeen.size >= MAX_REMEMBERED) this.lastSeen.clear();
      this.lastSeen.set(place, seen);
      const isPlausible = stamped > Math.max(this.takenAt, at - LATEST_EVENT_MS);
      const latest = isPlausible ? Math.min(stamped, at) : at;
      const files = stats?.isDirectory() ? [...(isNew ? filesUnder(place) : [])] : [place];
      return files.map((file) => ({ file, isGone: !stats, stamped, latest }));
    });
    this.heard.clear();
    this.takenAt = Date.now();
    return changes;
  }
}
