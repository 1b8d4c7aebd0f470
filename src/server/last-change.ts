import { undoRewrites } from '../engine/bless';
import { removeFixture } from '../engine/write';
import type { Buffers, Rewrite } from '../engine/write';
import { visible } from '../session/display';
import { parseFixture } from '../session/fixture';
import type { Source } from '../session/source';
import { recordedTranscript } from '../session/transcript';
import type { UndoSummary } from './protocol';
import type { Workspace } from './workspace';

/** What the last bless or recording wrote, so that it can be shown and undone. */
export class LastChange {
  private rewrites: Rewrite[] = [];
  private created: Source | undefined;

  constructor(
    private readonly workspace: Workspace,
    private readonly buffers: Buffers,
  ) {}

  /** A change that wrote nothing leaves the one before it to be undone. */
  noteRewrites(rewrites: Rewrite[]): void {
    if (rewrites.length === 0) return;
    [this.rewrites, this.created] = [rewrites, undefined];
    this.workspace.noteWritten(rewrites.map(({ before }) => before.path));
  }

  noteCreated(path: string): void {
    const source = this.workspace.read(path);
    [this.rewrites, this.created] = [[], source.ok ? source.value : undefined];
    this.workspace.noteWritten([path]);
  }

  transcript(path: string, side: 'old' | 'new'): string | null {
    const rewrite = this.rewrites.find(({ before }) => before.path === path);
    const fixture =
      rewrite && parseFixture(side === 'old' ? rewrite.before : { ...rewrite.before, text: rewrite.text });
    return fixture?.ok ? recordedTranscript(fixture.value) : null;
  }

  async undo(): Promise<UndoSummary> {
    const { workspace, buffers, created } = this;
    workspace.beginAction();
    const outcomes = await undoRewrites(this.rewrites, workspace.read, buffers);
    if (created) outcomes.set(created.path, await removeFixture(created, buffers));

    const summary: UndoSummary = { restored: [], removed: [], refused: [] };
    for (const [path, outcome] of outcomes) {
      if (outcome.kind === 'written') (created ? summary.removed : summary.restored).push(path);
      else summary.refused.push({ path, reason: visible(outcome.reason) });
    }
    this.rewrites = this.rewrites.filter(({ before }) => outcomes.get(before.path)?.kind !== 'written');
    if (summary.removed.length > 0) this.created = undefined;
    workspace.noteWritten([...summary.restored, ...summary.removed]);
    return summary;
  }
}
