import { CodeActionKind } from 'vscode-languageserver/node';
import type { CodeAction, CodeLens, Command, Range } from 'vscode-languageserver/node';
import type { Result } from '../compare/result';
import { excerpt } from '../session/display';
import { startOf } from '../session/source';
import { uriOf } from './buffers';
import { COMMANDS } from './protocol';
import { hasDiff } from './report';

const LENS_TITLES = { replay: 'Replay', recordAgain: 'Record again', bless: 'Bless', showDiff: 'Show Diff' };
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
    ...[...verdict, ...remedies(path, result)].map((command) => ({
      range: { start: range.start, end: range.start },
      command,
    })),
  ];
}

function verdictLabel({ verdict, reason }: Result): Command {
  // A lens would draw "$(name)" as an icon.
  return { title: `${verdict}: ${excerpt(reason)}`.replaceAll('$(', '\\$('), command: '' };
}

/** Offered on the lines that the result is about. */
export function codeActions(path: string, result: Result | undefined, at: Range): CodeAction[] {
  const ranges = [...(result?.hunks ?? []), ...(result?.place ? [result.place] : [])].map(
    ({ range }) => range,
  );
  if (!ranges.some(({ start, end }) => start.line <= at.end.line && at.start.line <= end.line)) return [];
  return remedies(path, result).map((command) => ({
    title: ACTION_TITLES[command.command] ?? command.title,
    kind: CodeActionKind.QuickFix,
    isPreferred: command.command !== COMMANDS.showDiff,
    command,
  }));
}
