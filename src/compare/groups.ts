import { excerpt } from '../base/display';
import { groupBy } from '../base/group-by';
import { remember } from '../base/remember';
import { describePictureChange, type Hunk } from '../model/hunks';
import type { Mask } from '../model/schema';
import { changeBetween, type Change, type Words } from './change';
import { namingMasks } from './masks';
import { changeOfPictures } from './screenshots';

interface Changed<H extends Hunk> {
  path: string;
  hunks: readonly H[];
  masks?: readonly Mask[];
}

/** The hunks, across fixtures, that make the same change. */
export interface Group<H extends Hunk = Hunk> extends Words {
  id: string;
  fixtures: string[];
  members: { path: string; hunk: H }[];
}

/** The fixtures that diverged in the same way. */
export interface Cause {
  reason: string;
  fixtures: string[];
}

const changesByHunks = new WeakMap<readonly Hunk[], Map<Hunk, Change>>();

/** The hunks of stderr that a hunk of `run_error` repeats. A harness can also report an error that it never prints. */
export function originalsOf<H extends Hunk>(hunk: Hunk, hunks: readonly H[]): H[] {
  if (hunk.channel !== 'run_error') return [];
  const textsOf = (lines: readonly string[]) => lines.map((line) => line.trim()).filter(Boolean);
  const repeats = (copies: readonly string[], lines: readonly string[]) => {
    const text = lines.join('');
    return textsOf(copies).some((copy) => text.includes(copy));
  };
  const ofStderr = hunks.filter(({ channel, step }) => channel === 'stderr' && step === hunk.step);
  const originals = ofStderr.filter(
    ({ removed, added }) => repeats(hunk.removed, removed) || repeats(hunk.added, added),
  );
  if (originals.length > 0) return originals;
  // A blank line at the end of stderr moves `run_error` too, and has no text to be known by.
  return ofStderr.slice(-1).filter(({ removed, added }) => textsOf([...removed, ...added]).length === 0);
}

/** The change of each hunk. A `run_error` that repeats a change of stderr is no decision of its own. */
export function changesOf<H extends Hunk>({ hunks, masks = [] }: Omit<Changed<H>, 'path'>): Map<H, Change> {
  const changes = remember(changesByHunks, hunks, () => {
    // What a mask hides differs in each call, and an id must not.
    const own = hunks.filter((hunk) => originalsOf(hunk, hunks).length === 0);
    return new Map(
      own.map((hunk) => {
        if (hunk.pictures) return [hunk, changeOfPictures(hunk.pictures)];
        const steady = namingMasks(masks);
        return [hunk, changeBetween(hunk.removed.map(steady).join(''), hunk.added.map(steady).join(''))];
      }),
    );
  });
  return changes as Map<H, Change>;
}

/** Largest first, so that an odd change stands out at the end. */
export function groupHunks<H extends Hunk>(results: Iterable<Changed<H>>): Group<H>[] {
  const groups = new Map<string, Group<H>>();
  for (const result of results) {
    for (const [hunk, { id, removed, added, core }] of changesOf(result)) {
      const group = remember(groups, id, (): Group<H> => ({ id, removed, added, fixtures: [], members: [] }));
      if (group.removed !== removed || group.added !== added) Object.assign(group, core);
      if (group.fixtures.at(-1) !== result.path) group.fixtures.push(result.path);
      group.members.push({ path: result.path, hunk });
    }
  }
  return [...groups.values()].sort(
    (a, b) => b.fixtures.length - a.fixtures.length || a.id.localeCompare(b.id),
  );
}

export function groupCauses(results: Iterable<{ path: string; reason: string }>): Cause[] {
  const byReason = groupBy(results, ({ reason }) => reason);
  const causes = [...byReason].map(([reason, alike]) => ({
    reason,
    fixtures: alike.map(({ path }) => path),
  }));
  return causes.sort((a, b) => b.fixtures.length - a.fixtures.length || a.reason.localeCompare(b.reason));
}

/** One visible line, such as `Amount: → Total:`. */
export function describeChange({ removed, added, members }: Words & Partial<Pick<Group, 'members'>>): string {
  const example = members?.[0]?.hunk;
  if (example?.pictures) return `${example.channel}: ${describePictureChange(example.pictures)}`;
  // An excerpt drops the white space at its end, which may be the whole point.
  const shown = (text: string) => excerpt(/^\s|\s$/.test(text) ? JSON.stringify(text) : text, 60);
  if (removed === '' && added === '') return 'hidden text';
  if (removed === '') return `+ ${shown(added)}`;
  return added === '' ? `− ${shown(removed)}` : `${shown(removed)} → ${shown(added)}`;
}
