import { withoutLeaks } from '../compare/hidden-result';
import type { Result } from '../compare/result';
import { currentFixture, refreshResult } from '../engine/current';
import { secretsOf } from '../project/placeholders';
import { settingKey, type Setting } from '../project/project';
import type { FixtureStates } from './protocol';
import { remedyOf } from './remedy';
import { hasDiff } from './report';
import type { Change, Workspace } from './workspace';

/** A fixture's last result. */
export interface LastResult {
  /** As the replay gave it. */
  replayed: Result;
  /** Brought up to date with the fixture's text. Undefined once its inputs or config are others. */
  current: Result | undefined;
  /** The program has been rebuilt, or its sources have changed, since its run began. */
  outdated: boolean;
  run: Run;
  /** The key of its setting. */
  setting: string;
  /** For a result with no evidence, the fixture's text, since any edit may have been the remedy. */
  text: string | undefined;
}

export interface Run {
  /** Later runs have higher numbers. */
  number: number;
  startedAt: number;
  /** The stamps of its builds, by setting. */
  builds: Map<string, string>;
}

/** The last result of each fixture. They live only here: no file holds a pending change. */
export class Results {
  private readonly held = new Map<string, LastResult>();
  private readonly latestBuilds = new Map<string, string>();
  private readonly sourcesChangedAt = new Map<string, number>();

  constructor(
    private readonly workspace: Workspace,
    private readonly onChange: () => void,
  ) {}

  get(path: string): LastResult | undefined {
    return this.held.get(path);
  }

  add(result: Result, run: Run): void {
    const { path, evidence } = result;
    const overtaken = (this.held.get(path)?.run.number ?? 0) > run.number;
    if (overtaken || !this.workspace.isFixture(path)) return;
    const setting = evidence?.settingKey ?? this.settingKeyOf(path);
    const outdated = this.isOutdated(run, setting);
    const held = {
      replayed: result,
      current: result,
      outdated,
      run,
      setting,
      text: evidence ? undefined : this.textOf(path),
    };
    this.held.set(path, held);
    // The fixture may have been edited while it ran.
    this.refresh(held);
    this.onChange();
  }

  /** The fixture has been recorded again, so its result says nothing, whatever its inputs. */
  retire(path: string): void {
    const held = this.held.get(path);
    if (held)
      this.held.set(path, {
        ...held,
        current: undefined,
        text: undefined,
        replayed: { ...held.replayed, evidence: undefined },
      });
  }

  currentBuilds(): Map<string, string> {
    return new Map(this.latestBuilds);
  }

  /** The results that still hold for their fixtures. */
  current(): Result[] {
    return [...this.held.values()].flatMap((held) => held.current ?? []);
  }

  noteBuild(setting: Setting, stamp: string): void {
    this.latestBuilds.set(settingKey(setting), stamp);
    this.outdate(settingKey(setting));
  }

  /** The event comes later than the change, so a run may have begun in between. Its results are current. */
  noteSourceChange(setting: Setting, time: number): void {
    const key = settingKey(setting);
    this.sourcesChangedAt.set(key, Math.max(time, this.sourcesChangedAt.get(key) ?? 0));
    this.outdate(key);
  }

  update({ edited, settingsChanged }: Change): void {
    const touched = new Set(edited);
    for (const [path, held] of this.held) {
      if (!this.workspace.isFixture(path)) this.held.delete(path);
      else if (settingsChanged || touched.has(path)) this.refresh(held);
    }
    this.onChange();
  }

  fixtureStates(): FixtureStates {
    const where = (test: (held: LastResult) => boolean) =>
      [...this.held.values()].filter(test).map((held) => held.replayed.path);
    return {
      blessable: where(({ current }) => remedyOf(current) === 'bless'),
      unblessable: where(
        ({ current }) =>
          current?.locked === true || current?.verdict === 'diverged' || current?.verdict === 'unstable',
      ),
      locked: where(({ current }) => current?.locked === true),
      withDiff: where(({ current }) => hasDiff(current)),
      outdated: where(({ replayed, current, outdated }) => outdated || current?.verdict !== replayed.verdict),
    };
  }

  private isOutdated({ builds, startedAt }: Run, setting: string): boolean {
    const rebuilt = builds.get(setting) !== this.latestBuilds.get(setting);
    return rebuilt || startedAt <= (this.sourcesChangedAt.get(setting) ?? 0);
  }

  private outdate(setting: string): void {
    for (const held of this.held.values())
      if (held.setting === setting) held.outdated = this.isOutdated(held.run, setting);
    this.onChange();
  }

  private textOf(path: string): string | undefined {
    const source = this.workspace.read(path);
    return source.ok ? source.value.text : undefined;
  }

  private settingKeyOf(path: string): string {
    const setting = this.workspace.projects.settingOf(path);
    return setting.ok ? settingKey(setting.value) : '';
  }

  private refresh(held: LastResult): void {
    const { path, evidence } = held.replayed;
    if (!evidence) {
      const asItWas = held.text === this.textOf(path) && held.setting === this.settingKeyOf(path);
      held.current = asItWas ? held.replayed : undefined;
      return;
    }
    const now = currentFixture(path, evidence, this.workspace.projects);
    try {
      held.current = now.stale
        ? undefined
        : withoutLeaks(refreshResult(held.replayed, evidence, now.fixture), secretsOf(now.setting.project));
    } catch {
      // A pattern ran out of time on the edited text. The next replay reports that.
      held.current = undefined;
    }
  }
}
