import { excerpt } from '../../base/display';
import { groupBy } from '../../base/group-by';
import { describeChange, groupHunks } from '../groups';
import { CHANGE_KINDS, type ChangeKind, type Revised } from './differ';

/** One distinct change, and each place that has it. */
export interface RevisedGroup {
  kind: ChangeKind;
  /** One visible line. */
  title: string;
  members: { path: string; hunk: Revised }[];
}

/** By kind, and within a kind the largest first. */
export function groupRevised(files: readonly { path: string; hunks: readonly Revised[] }[]): RevisedGroup[] {
  const members = files.flatMap(({ path, hunks }) => hunks.map((hunk) => ({ path, hunk })));
  const alike = groupBy(members, ({ hunk }) => JSON.stringify([hunk.kind, hunk.subject]));
  const groups = [...alike.values()].flatMap((own): RevisedGroup[] => {
    const { kind, isWhole } = own[0].hunk;
    const subject = excerpt(own[0].hunk.subject);
    if (isWhole) return [{ kind, title: subject, members: own }];
    if (subject === '' && kind !== 'text')
      return Array.from(
        groupBy(own, ({ hunk }) => JSON.stringify([hunk.removed, hunk.added])).values(),
        (same) => ({ kind, title: describeLines(same[0].hunk), members: same }),
      );
    const byFile = Array.from(
      groupBy(own, ({ path }) => path),
      ([path, each]) => ({ path, hunks: each.map(({ hunk }) => hunk) }),
    );
    return groupHunks(byFile).map((group) => ({
      kind,
      title: [subject, describeChange(group)].filter(Boolean).join(': '),
      members: group.members,
    }));
  });
  const sizes = new Map(groups.map((group) => [group, filesOf(group).length]));
  return groups.sort(
    (a, b) =>
      CHANGE_KINDS.indexOf(a.kind) - CHANGE_KINDS.indexOf(b.kind) ||
      (sizes.get(b) ?? 0) - (sizes.get(a) ?? 0),
  );
}

export function filesOf({ members }: RevisedGroup): string[] {
  return [...new Set(members.map(({ path }) => path))];
}

/** A setting or an action is a line or two, which say more than their changed words. */
function describeLines({ removed, added }: Revised): string {
  const joined = (lines: string[]) => lines.map((line) => line.trim()).join(', ');
  return describeChange({ removed: joined(removed), added: joined(added) });
}
