import { randomUUID } from 'node:crypto';
import { basename, relative } from 'node:path';
import pLimit from 'p-limit';
import { visible } from '../base/display';
import { withCompanions } from '../base/source';
import { unlessThrown } from '../base/unless-thrown';
import { undoRewrites } from '../engine/bless/bless';
import {
  createFixture,
  EDITED_SINCE,
  removeFixture,
  reversed,
  withOthers,
  type Buffers,
  type OtherChange,
  type Rewrite,
  type WriteOutcome,
} from '../engine/write';
import { readFixture } from '../formats/formats';
import { recordedRunText } from '../model/run-text';
import { readCompanion } from '../project/companions';
import { isTaken } from '../record/naming';
import type { HistoryEntry, UndoSummary } from './protocol';
import type { Workspace } from './workspace';

const MAX_CHANGES = 100;
/** What was blessed or amended has just been replayed. A recording may never have been, and its replay may act live. */
const KINDS = {
  bless: { title: 'Bless', replays: true },
  amend: { title: 'Update of the requests', replays: true },
  record: { title: 'Recording', replays: false },
  step: { title: 'New step', replays: false },
  again: { title: 'Repeat recording', replays: false },
};

const AS_BEFORE = { kind: 'refused', reason: 'it is already as it was before.' } as const;

type Kind = keyof typeof KINDS;

/** Of a fixture, with the companions that changed with it. */
interface FileChange extends OtherChange {
  others?: readonly OtherChange[];
}

interface Change {
  id: string;
  kind: Kind;
  /** How many undos lie between it and the first change: 1 for an undo, 2 for a redo. */
  undos: number;
  time: number;
  /** Those that have not been undone. */
  files: FileChange[];
}

/** What Retake wrote in this window, so that each change can be shown and undone. */
export class History {
  /** The latest first. */
  private changes: Change[] = [];
  /** Runs its work once all before it has ended. Two that wrote the same files at once would each get a part. */
  readonly inTurn = pLimit(1);

  constructor(
    private readonly workspace: Workspace,
    private readonly buffers: Buffers,
  ) {}

  /** Returns the id of the change, if anything was written. With `partOf`, it adds to that change. */
  noteRewrites(rewrites: readonly Rewrite[], kind: Kind = 'bless', partOf?: string): string | undefined {
    const files = rewrites.map(({ before, text, others }) => ({
      path: before.path,
      before: before.text,
      after: text,
      others,
    }));
    return this.note(kind, files, partOf);
  }

  note(kind: Kind, files: readonly FileChange[], partOf?: string, undos = 0): string | undefined {
    if (files.length === 0) return partOf;
    // An id that a restarted server gave again would let an old Undo button undo something else.
    const fresh: Change = { id: partOf ?? randomUUID(), kind, undos, time: Date.now(), files: [] };
    const change = this.changes.find(({ id }) => id === partOf) ?? fresh;
    change.files = merged(change.files, files);
    this.changes = [change, ...this.changes.filter((other) => other !== change)].slice(0, MAX_CHANGES);
    this.workspace.noteWritten(
      files.flatMap((file) => [file, ...(file.others ?? [])]).map(({ path }) => path),
    );
    return change.id;
  }

  entries(): HistoryEntry[] {
    return this.changes.map((change) => ({
      change: change.id,
      title: this.titleOf(change),
      paths: change.files.map(({ path }) => path),
      time: change.time,
    }));
  }

  /** A side of the fixture's latest recording again. */
  runText(path: string, side: 'old' | 'new'): string | null {
    const renewals = this.changes.filter(({ kind, undos }) => kind === 'again' && undos % 2 === 0);
    const file = renewals.flatMap(({ files }) => files).find((each) => each.path === path);
    const key = side === 'old' ? 'before' : 'after';
    const text = file?.[key];
    const source =
      text === undefined ? undefined : this.workspace.projects.accompany({ path, text, bom: false });
    if (!source?.ok) return null;
    const others = (file?.others ?? []).map((other) => ({ path: other.path, text: other[key] }));
    const fixture = readFixture(withCompanions(source.value, others));
    return fixture.ok ? recordedRunText(fixture.value) : null;
  }

  /** With no `id`, it is the latest change that is not itself an undo, so that repeating it goes further back. */
  undo(id?: string): Promise<UndoSummary> {
    return this.inTurn(async () => {
      this.workspace.beginAction();
      const summary: UndoSummary = { restored: [], toReplay: [], removed: [], refused: [] };
      const change = this.changes.find((each) => (id === undefined ? each.undos % 2 === 0 : each.id === id));
      if (!change) return summary;
      summary.title = this.titleOf(change);

      const undone = new Set<FileChange>();
      const moot = new Set(change.files.filter((file) => this.isAsBefore(file)));
      for (const file of change.files) {
        const outcome = moot.has(file) ? AS_BEFORE : await this.revert(file);
        if (outcome.kind === 'written') {
          undone.add(file);
          (file.before === undefined ? summary.removed : summary.restored).push(file.path);
          summary.copy ??= outcome.copy;
        } else {
          const reason =
            (outcome.kind === 'refused' &&
              outcome.reason.endsWith(EDITED_SINCE.reason) &&
              this.laterChangeTo(file, change)) ||
            outcome.reason;
          summary.refused.push({ path: file.path, reason: visible(reason) });
        }
      }
      change.files = change.files.filter((file) => !undone.has(file) && !moot.has(file));
      this.changes = this.changes.filter(({ files }) => files.length > 0);
      const inverse = Array.from(undone, ({ path, before, after, others }) => ({
        path,
        before: after,
        after: before,
        others: reversed(others),
      }));
      summary.change = this.note(change.kind, inverse, undefined, change.undos + 1);
      if (KINDS[change.kind].replays) summary.toReplay = summary.restored;
      return summary;
    });
  }

  private async revert(file: FileChange): Promise<WriteOutcome & { copy?: string }> {
    const [{ workspace, buffers }, { path, before, after, others = [] }] = [this, file];
    const edited = others.find((other) => textOf(other) !== other.after);
    if (edited) return { ...EDITED_SINCE, reason: `${basename(edited.path)}: ${EDITED_SINCE.reason}` };
    if (after === undefined)
      return withOthers(reversed(others), buffers, () => createFixture(path, before ?? ''));
    const source = { path, text: before ?? after, bom: false };
    if (before === undefined)
      return withOthers(reversed(others), buffers, () => removeFixture(source, buffers, others));
    const outcomes = await undoRewrites([{ before: source, text: after, others }], workspace.read, buffers);
    return outcomes.get(path) ?? EDITED_SINCE;
  }

  /** The user may have taken it back by other means, and then it must not stand in the way of earlier changes. */
  private isAsBefore({ path, before, others = [] }: FileChange): boolean {
    if (others.some((other) => textOf(other) !== other.before)) return false;
    const now = this.workspace.read(path);
    return now.ok ? now.value.text === before : before === undefined && !isTaken(path);
  }

  private laterChangeTo({ path }: FileChange, change: Change): string | undefined {
    const later = this.changes
      .slice(0, this.changes.indexOf(change))
      .find(({ files, undos }) => undos % 2 === 0 && files.some((file) => file.path === path));
    return later && `a later change wrote it too. Undo that first: ${this.titleOf(later)}.`;
  }

  private titleOf({ kind, undos, files }: Change): string {
    const [{ path } = { path: '' }] = files;
    const what =
      files.length > 1 ? `${files.length} fixtures` : relative(this.workspace.folderOf(path) ?? '', path);
    const { title } = KINDS[kind];
    return visible(`${undos % 2 === 0 ? title : `Undo of the ${title.toLowerCase()}`} of ${what}`);
  }
}

/** One change for each file, from before the earlier to after the later. */
function merged(earlier: readonly FileChange[] = [], later: readonly FileChange[] = []): FileChange[] {
  const byPath = new Map(earlier.map((file) => [file.path, file]));
  for (const file of later) {
    const first = byPath.get(file.path);
    byPath.set(
      file.path,
      first ? { ...file, before: first.before, others: merged(first.others, file.others) } : file,
    );
  }
  return [...byPath.values()];
}

function textOf(companion: OtherChange): string | undefined {
  return unlessThrown(() => readCompanion(companion.path))?.text;
}
