import type { Result } from '../compare/result';
import { currentFixture, refreshResult } from '../engine/current';
import type { Setting } from '../project/project';
import { settingKey } from '../project/project';
import type { Standings } from './protocol';
import { hasDiff } from './report';
import type { Change, Workspace } from './workspace';

/** A fixture's last result. */
export interface Held {
  /** As the replay gave it. */
  replayed: Result;
  /** Brought up to date with the fixture's text. Undefined once its inputs or config are others. */
  current: Result | undefined;
  /** The program has been rebuilt since. */
  outdated: boolean;
  /** The stamp of the build that it came from. */
  build: string | undefined;
}

/** The last result of each fixture. They live only here: no file holds a pending change. */
export class Results {
  private readonly held = new Map<string, Held>();
  private readonly latestBuilds = new Map<string, string>();

  constructor(
    private readonly workspace: Workspace,
    private readonly onChange: () => void,
  ) {}

  get(path: string): Held | undefined {
    return this.held.get(path);
  }

  /** `builds` holds the stamps, by setting, of the run that gave the result. */
  add(result: Result, builds: ReadonlyMap<string, string>): void {
    if (!this.workspace.isFixture(result.path)) return;
    const key = result.evidence?.settingKey ?? '';
    const build = builds.get(key);
    const held = { replayed: result, current: result, outdated: build !== this.latestBuilds.get(key), build };
    this.held.set(result.path, held);
    // The fixture may have been edited while it ran, and a diff must sit on the lines as they are now.
    if (result.hunks.length > 0) this.refresh(held);
    this.onChange();
  }

  noteBuild(setting: Setting, stamp: string): void {
    const key = settingKey(setting);
    this.latestBuilds.set(key, stamp);
    for (const held of this.held.values()) {
      if (held.replayed.evidence?.settingKey === key) held.outdated = held.build !== stamp;
    }
    this.onChange();
  }

  update({ edited, settingsChanged }: Change): void {
    const touched = new Set(edited);
    for (const [path, held] of this.held) {
      if (!this.workspace.isFixture(path)) this.held.delete(path);
      else if (settingsChanged || touched.has(path)) this.refresh(held);
    }
    this.onChange();
  }

  standings(): Standings {
    const where = (test: (held: Held) => boolean) =>
      [...this.held.values()].filter(test).map((held) => held.replayed.path);
    return {
      blessable: where(({ current }) => current?.verdict === 'changed'),
      unblessable: where(({ current }) => current?.verdict === 'diverged' || current?.verdict === 'unstable'),
      withDiff: where(({ current }) => hasDiff(current)),
      outdated: where(({ replayed, current, outdated }) => outdated || current?.verdict !== replayed.verdict),
    };
  }

  private refresh(held: Held): void {
    const { path, evidence } = held.replayed;
    if (!evidence) return;
    const now = currentFixture(path, evidence, this.workspace.projects);
    try {
      held.current = now.stale ? undefined : refreshResult(held.replayed, evidence, now.fixture);
    } catch {
      // A pattern ran out of time on the edited text. The next replay reports that.
      held.current = undefined;
    }
  }
}
