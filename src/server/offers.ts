import { CodeActionKind } from 'vscode-languageserver/node';
import type { CodeAction, CodeLens, Command, Range } from 'vscode-languageserver/node';
import { changesOf } from '../compare/groups';
import type { Result } from '../compare/result';
import { excerpt } from '../session/display';
import { startOf } from '../session/source';
import { uriOf } from './buffers';
import { COMMANDS } from './protocol';
import type { Choice } from './protocol';
import { hasDiff } from './report';

const MAX_LABEL = 80;
const LENS_TITLES = {
  replay: 'Replay',
  recordAgain: 'Record again',
  bless: 'Bless',
  showDiff: 'Show Diff',
  play: 'Play',
};
const ACTION_TITLES: Record<string, string> = {
  [COMMANDS.bless]: 'Bless the new text of this fixture',
  [COMMANDS.recordAgain]: 'Record again',
  [COMMANDS.showDiff]: 'Show the diff of this fixture',
};

function offer(name: keyof typeof COMMANDS, path: string): Command {
  return { title: LENS_TITLES[name], command: COMMANDS[name], arguments: [uriOf(path)] };
}

/** What can be done about a result. Only `changed` is ever offered Bless. */
function remedies(path: string, result: Result | undefined): Command[] {
  return [
    ...(result?.verdict === 'diverged' ? [offer('recordAgain', path)] : []),
    ...(result?.verdict === 'changed' ? [offer('bless', path)] : []),
    ...(hasDiff(result) ? [offer('showDiff', path)] : []),
  ];
}

export function codeLenses(path: string, result: Result | undefined): CodeLens[] {
  const top = startOf(path).range;
  const range = result?.place?.path === path ? result.place.range : top;
  // VS Code drops a test's inline message as soon as any other test runs, and this stays.
  const verdict = result && ['diverged', 'unstable'].includes(result.verdict) ? [verdictLabel(result)] : [];
  return [
    { range: top, command: offer('replay', path) },
    { range: top, command: offer('recordAgain', path) },
    { range: top, command: offer('play', path) },
    ...[...verdict, ...remedies(path, result)].map((command) => ({
      range: { start: range.start, end: range.start },
      command,
    })),
  ];
}

function verdictLabel({ verdict, reason }: Result): Command {
  // The remedy that follows is the quick fix, and would push the next lens out of sight.
  const finding = verdict === 'unstable' ? reason.replace(/(?<= two replays)\. .*/s, '') : reason;
  // A lens would draw "$(name)" as an icon.
  return { title: `${verdict}: ${excerpt(finding, MAX_LABEL)}`.replaceAll('$(', '\\$('), command: '' };
}

/** Offered on the lines that the result is about. */
export function codeActions(path: string, result: Result | undefined, at: Range): CodeAction[] {
  const ranges = [...(result?.hunks ?? []), ...(result?.place ? [result.place] : [])].map(
    ({ range }) => range,
  );
  if (!ranges.some((range) => overlap(range, at))) return [];
  return remedies(path, result).map((command) => ({
    title: ACTION_TITLES[command.command] ?? command.title,
    kind: CodeActionKind.QuickFix,
    isPreferred: command.command !== COMMANDS.showDiff,
    command,
  }));
}

/** Bless for less than the whole fixture, or for the same change everywhere. */
export function partialBlessActions(
  result: Result | undefined,
  at: Range,
  all: () => Result[],
): CodeAction[] {
  if (result?.verdict !== 'changed') return [];
  const changes = changesOf(result);
  const found = [...changes].find(([{ range }]) => overlap(range, at));
  if (!found) return [];
  const [{ channel, line }, { id }] = found;
  const sharing = all().filter(
    (other) =>
      other.verdict === 'changed' && [...changesOf(other).values()].some((change) => change.id === id),
  );
  const action = (title: string, choice: Choice): CodeAction => ({
    title,
    kind: CodeActionKind.QuickFix,
    command: { title, command: COMMANDS.bless, arguments: [choice] },
  });
  return [
    ...(changes.size > 1
      ? [
          action('Bless only this hunk', {
            paths: [result.path],
            selection: { groups: [id], only: { channel, line } },
          }),
        ]
      : []),
    ...(sharing.length > 1
      ? [
          action(`Bless this change in all ${sharing.length} fixtures`, {
            paths: sharing.map(({ path }) => path),
            selection: { groups: [id] },
          }),
        ]
      : []),
  ];
}

export function replayAction(path: string): CodeAction {
  return { title: 'Replay this fixture', command: offer('replay', path) };
}

function overlap(first: Range, second: Range): boolean {
  return first.start.line <= second.end.line && second.start.line <= first.end.line;
}
