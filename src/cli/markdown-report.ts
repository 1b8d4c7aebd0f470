import { counted } from '../base/display';
import { groupBy } from '../base/group-by';
import { splitLines, withoutNewline } from '../base/lines';
import { isError, type Problem } from '../base/source';
import { describeChange, groupCauses, groupHunks } from '../compare/groups';
import type { LocatedHunk } from '../compare/locate';
import { isFailure, type Result, type Verdict } from '../compare/result';
import { diffLines, plain } from '../engine/report/diff-text';
import { explanationOf } from './blocks';
import { clipped, shortened } from './clip';
import { code, printMarkdown, type Entry } from './markdown';
import type { Shard } from './shard';
import { shownPath, shownPlace } from './targets';

export interface RunSummary {
  results: readonly Result[];
  problems: readonly Problem[];
  /** Why the call could not succeed. */
  complaint?: string;
  shard?: Shard;
  wasCancelled?: boolean;
}

const REMEDY = 'retake run --verbose';
const MAX_LINES = 60;
/** In the order of the report. */
const VERDICTS: readonly Verdict[] = ['diverged', 'errored', 'unstable', 'changed', 'skipped', 'passed'];

/** A run as a report for a pull request, of at most `room` bytes. */
export function markdownReport(
  { results, problems, complaint, shard, wasCancelled }: RunSummary,
  room?: number,
): string {
  const having = (verdict: Verdict) => results.filter((result) => result.verdict === verdict);
  const counts = VERDICTS.flatMap((verdict) =>
    having(verdict).length > 0 ? `${having(verdict).length} ${verdict}` : [],
  );
  const failures = results.filter(({ verdict }) => isFailure(verdict)).length;
  const said = new Set(results.map(explanationOf));
  const errors = problems.filter(
    (each) => isError(each) && !said.has(`${shownPlace(each)}: ${each.message}`),
  );
  const outcome = [
    wasCancelled && 'the run was cancelled',
    failures > 0 && `${failures} of ${counted(results.length, 'fixture')} failed`,
    (complaint !== undefined || errors.length > 0) && 'the run has an error',
    having('passed').length === 0 && 'no fixture was replayed',
  ].find(Boolean);
  return printMarkdown(
    {
      heading: `Retake${shard ? `, shard ${shard.index}/${shard.count}` : ''}: ${outcome || `${counted(having('passed').length, 'fixture')} passed`}`,
      lead: [
        ...(counts.length > 1 || failures > 0 ? [`${counts.join(', ')}.`] : []),
        ...(having('diverged').length > 0
          ? [
              `If a divergence is intended, ${code('retake run')} names the command that updates its fixtures.`,
            ]
          : []),
        ...(having('changed').some(isBlessable)
          ? [`To accept changed text, run ${code('retake bless')}.`]
          : []),
      ],
      entries: [
        ...divergences(having('diverged')),
        ...(complaint === undefined ? [] : [{ label: 'Error', title: complaint }]),
        ...problemEntries(errors),
        ...alike('Errored', having('errored')),
        ...alike('Unstable', having('unstable')),
        ...changes(having('changed')),
        ...alike('Skipped', having('skipped')),
        ...problemEntries(problems.filter((each) => !isError(each))),
      ],
      remedy: REMEDY,
    },
    room,
  );
}

/** Each distinct message once. */
export function problemEntries(problems: readonly Problem[]): Entry[] {
  return Array.from(
    groupBy(problems, ({ message }) => message),
    ([title, same]) => ({
      label: isError(same[0]) ? 'Error' : 'Warning',
      title,
      names: same.map(shownPlace),
    }),
  );
}

function isBlessable({ locked, clockMask, wantsClock }: Result): boolean {
  return !locked && !clockMask && !wantsClock;
}

function divergences(results: readonly Result[]): Entry[] {
  const byPath = new Map(results.map((result) => [result.path, result]));
  return groupCauses(results).map(({ fixtures }) =>
    entryFor('Diverged', fixtures.flatMap((file) => byPath.get(file) ?? []) as [Result, ...Result[]]),
  );
}

/** One failed build is one entry, however many fixtures it stopped. */
function alike(label: string, results: readonly Result[]): Entry[] {
  return Array.from(groupBy(results, ({ reason }) => reason).values(), (same) => entryFor(label, same));
}

function entryFor(label: string, results: readonly [Result, ...Result[]]): Entry {
  const [{ reason, detail = '', hunks }] = results;
  const [title = '', ...rest] = splitLines(reason).map(withoutNewline);
  return {
    label,
    title,
    size: counted(results.length, 'fixture'),
    text: shortened([...rest, ...splitLines(detail).map(withoutNewline)], MAX_LINES, REMEDY),
    diff: exampleOf(hunks),
    names: results.map(({ path: file, place }) =>
      place?.path === file ? shownPlace(place) : shownPath(file),
    ),
  };
}

function changes(results: readonly Result[]): Entry[] {
  return groupHunks(results).map((group) => ({
    label: 'Changed',
    title: describeChange(group),
    size: `${counted(group.fixtures.length, 'fixture')}, group ${code(group.id)}`,
    diff: exampleOf(group.members.slice(0, 1).map(({ hunk }) => hunk)),
    names: group.fixtures.map(shownPath),
  }));
}

function exampleOf(hunks: readonly LocatedHunk[]): string[] {
  return shortened(diffLines(clipped(hunks.slice(0, MAX_LINES), REMEDY), plain), MAX_LINES, REMEDY);
}
