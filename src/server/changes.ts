import { describeChange, groupCauses, groupHunks } from '../compare/groups';
import type { Hunk } from '../compare/hunks';
import type { Result } from '../compare/result';
import { excerpt } from '../session/display';
import { startOf } from '../session/source';
import type { ChangeGroup, Changes } from './protocol';

const EXAMPLE_LINES = 12;

/** The pending changes, each once, and the divergences by cause. */
export function changesIn(results: readonly Result[]): Changes {
  const having = (verdict: Result['verdict']) =>
    results.filter((result) => result.verdict === verdict).sort((a, b) => (a.path < b.path ? -1 : 1));
  const groups = groupHunks(having('changed')).map(({ members, ...group }): ChangeGroup => ({
    id: group.id,
    title: describeChange(group),
    example: members[0] ? exampleOf(members[0].hunk) : '',
    hunks: members.map(({ path, hunk: { channel, line, range, removed, added } }) => ({
      path,
      range,
      channel,
      line,
      text: excerpt((added[0] ?? removed[0] ?? '').trim()),
    })),
  }));
  const diverged = having('diverged');
  const places = new Map(
    diverged.map(({ path, place }) => [path, place?.path === path ? place : startOf(path)]),
  );
  const causes = groupCauses(diverged).map(({ reason, fixtures }) => ({
    reason: excerpt(reason, 200),
    places: fixtures.flatMap((path) => places.get(path) ?? []),
  }));
  return { groups, causes };
}

function exampleOf({ removed, added }: Hunk): string {
  const side = (sign: string, lines: string[]) => [
    ...lines.slice(0, EXAMPLE_LINES).map((line) => sign + excerpt(line, 200)),
    ...(lines.length > EXAMPLE_LINES ? [`${sign}…`] : []),
  ];
  return [...side('- ', removed), ...side('+ ', added)].join('\n');
}
