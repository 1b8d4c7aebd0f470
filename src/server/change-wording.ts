import { counted, excerpt } from '../base/display';
import type { Group } from '../compare/groups';

/** Such as `3 fixtures add the line "new"`. What would be blessed comes early, since a narrow view cuts off the end. */
export function sentenceFor({ removed, added, fixtures, members }: Group): string {
  const they = (verb: string) => fixturesThat(fixtures.length, verb);
  const wholeLines = (side: 'added' | 'removed', other: 'added' | 'removed') =>
    members.every(({ hunk }) => hunk[other].length === 0) ? (members[0]?.hunk[side].length ?? 0) : 0;
  if (members[0]?.hunk.pictures) return `${they('change')} ${members[0].hunk.channel}`;
  if (removed === '' && added === '') return `${they('change')} text that is hidden`;
  if (removed === '') return `${they('add')} ${named(added, wholeLines('added', 'removed'))}`;
  if (added === '') return `${they('lose')} ${named(removed, wholeLines('removed', 'added'))}`;
  return `${quoted(removed)} is now ${quoted(added)} in ${counted(fixtures.length, 'fixture')}`;
}

/** Such as "1 fixture adds". */
export function fixturesThat(count: number, verb: string, noun = 'fixture'): string {
  return `${counted(count, noun)} ${verb}${count === 1 ? 's' : ''}`;
}

/** `lines` is 0 for a part of a line. */
function named(text: string, lines: number): string {
  if (lines === 0) return text === '\n' ? 'a line break' : `the text ${quoted(text)}`;
  if (text.trim() === '') return lines === 1 ? 'a blank line' : `${lines} blank lines`;
  return `${lines === 1 ? 'the line' : `the ${lines} lines`} ${quoted(text)}`;
}

function quoted(text: string): string {
  // An excerpt drops the white space at its end, which may be the whole point.
  return /^\s|\s$/.test(text) ? excerpt(JSON.stringify(text), 60) : `"${excerpt(text, 60)}"`;
}
