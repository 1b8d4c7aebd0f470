import { basename } from 'node:path';
import { counted, excerpt } from '../base/display';
import { remember } from '../base/remember';
import { errorAt, startOf, type Place, type Problem } from '../base/source';
import { groupHunks } from '../compare/groups';
import type { Result } from '../compare/result';
import { describePictureChange, type Hunk } from '../model/hunks';
import { fixturesThat, sentenceFor } from './change-wording';
import type { ChangeGroup, Changes } from './protocol';
import { remedyOf } from './remedy';

const EXAMPLE_LINES = 12;

type Cause = Changes['causes'][number];
type Kind = NonNullable<Cause['kind']>;

/** What stands before a reason. */
const LEADS: Record<Kind, (places: readonly Place[]) => string> = {
  errored: ([first, ...rest]) =>
    `Error in ${first && rest.length === 0 ? excerpt(basename(first.path)) : counted(rest.length + 1, 'file')}`,
  amend: ({ length }) => `In ${counted(length, 'fixture')}`,
  recordAgain: ({ length }) => fixturesThat(length, 'diverge'),
  locked: ({ length }) => fixturesThat(length, 'fail', 'locked fixture'),
};

/** The pending changes, each once, and all else by cause. `errors` are those of fixtures and configs. */
export function changesIn(results: readonly Result[], errors: readonly Problem[]): Changes {
  const sorted = results.toSorted((a, b) => (a.path < b.path ? -1 : 1));
  const having = (remedy: ReturnType<typeof remedyOf>) => sorted.filter((each) => remedyOf(each) === remedy);
  const errored = sorted
    .filter(({ verdict }) => verdict === 'errored')
    .map(({ path, reason, place }) => errorAt(place ?? startOf(path), reason));
  const failures = (['amend', 'recordAgain', 'locked'] as const).flatMap((kind) =>
    causesOf(
      kind,
      having(kind).map(({ path, reason, place }) =>
        errorAt(place?.path === path ? place : startOf(path), reason),
      ),
    ),
  );
  return {
    groups: groupsOf(having('bless')),
    causes: [...causesOf('errored', [...errors, ...errored]), ...failures],
  };
}

/** Largest first. A file is under a cause once. */
function causesOf(kind: Kind, problems: readonly Problem[]): Cause[] {
  const byReason = new Map<string, Map<string, Place>>();
  for (const { message, path, range } of problems)
    remember(byReason, excerpt(message, 200), () => new Map<string, Place>()).set(path, { path, range });
  return [...byReason]
    .sort(([a, inA], [b, inB]) => inB.size - inA.size || a.localeCompare(b))
    .map(([reason, byPath]) => {
      const places = [...byPath.values()];
      return { kind, reason: `${LEADS[kind](places)}: ${reason}`, places };
    });
}

function groupsOf(changed: readonly Result[]): ChangeGroup[] {
  return groupHunks(changed).map((group) => ({
    id: group.id,
    title: sentenceFor(group),
    example: group.members[0] ? exampleOf(group.members[0].hunk) : '',
    hunks: group.members.map(({ path, hunk: { step, channel, line, range, removed, added, pictures } }) => ({
      path,
      range,
      step,
      channel,
      line,
      text: pictures ? describePictureChange(pictures) : excerpt((added[0] ?? removed[0] ?? '').trim()),
    })),
  }));
}

function exampleOf({ removed, added, pictures }: Hunk): string {
  if (pictures) return describePictureChange(pictures);
  const side = (sign: string, lines: string[]) => [
    ...lines.slice(0, EXAMPLE_LINES).map((line) => sign + excerpt(line, 200)),
    ...(lines.length > EXAMPLE_LINES ? [`${sign}…`] : []),
  ];
  return [...side('- ', removed), ...side('+ ', added)].join('\n');
}
