import { createHash } from 'node:crypto';
import { mkdirSync, renameSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { isRecord } from '../base/checks';
import { unlessThrown } from '../base/unless-thrown';
import type { Result } from '../compare/result';
import { cacheFolder, readIfPresent, relativePath, statOf } from '../os/disk';

/** Where a quicker fixture starts makes no difference. */
const SLOW_MS = 200;

/** How long the slow fixtures of one project took when they last ran here. Without it a run only takes longer. */
export class RememberedTimes {
  private readonly file: string;
  private readonly times: Map<string, number>;
  private isChanged = false;

  constructor(private readonly root: string) {
    this.file = path.join(
      cacheFolder(),
      'times',
      `${createHash('sha256').update(root).digest('hex').slice(0, 16)}.json`,
    );
    const stored = unlessThrown(() => JSON.parse(readIfPresent(this.file) ?? '{}') as unknown);
    this.times = new Map(
      Object.entries(isRecord(stored) ? stored : {}).filter(
        (entry): entry is [string, number] => typeof entry[1] === 'number',
      ),
    );
  }

  /** So that no slow one is left to run alone at the end. The others keep their order. */
  slowestFirst(files: readonly string[]): readonly string[] {
    if (this.times.size === 0) return files;
    const times = new Map(files.map((file) => [file, this.times.get(relativePath(this.root, file)) ?? 0]));
    return files.toSorted((a, b) => (times.get(b) ?? 0) - (times.get(a) ?? 0));
  }

  note({ path: file, verdict, durationMs }: Result): void {
    if (verdict === 'skipped' || (durationMs < SLOW_MS && this.times.size === 0)) return;
    const name = relativePath(this.root, file);
    if (durationMs >= SLOW_MS) this.times.set(name, durationMs);
    this.isChanged = durationMs >= SLOW_MS || this.times.delete(name) || this.isChanged;
  }

  save(): void {
    if (!this.isChanged) return;
    const present = [...this.times].filter(([name]) => statOf(path.join(this.root, name)));
    unlessThrown(() => {
      mkdirSync(path.dirname(this.file), { recursive: true });
      writeFileSync(`${this.file}.${process.pid}`, JSON.stringify(Object.fromEntries(present)));
      renameSync(`${this.file}.${process.pid}`, this.file);
    });
  }
}
