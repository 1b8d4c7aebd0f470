import { CodeActionKind } from 'vscode-languageserver/node';
import type { CodeAction, CodeLens, Command, Range } from 'vscode-languageserver/node';
import type { Result } from '../compare/result';
import { excerpt } from '../session/display';
import { startOf } from '../session/source';
import { uriOf } from './buffers';
import { COMMANDS } from './protocol';
import { hasDiff } from './report';

/** What can be done about a result. Only `changed` is ever offered Bless. */
function remedies(path: string, result: Result | undefined): Command[] {
  const offer = (title: string, command: string) => ({ title, command, arguments: [uriOf(path)] });
  return [
    ...(result?.verdict === 'changed' ? [offer('Bless', COMMANDS.bless)] : []),
    ...(hasDiff(result) ? [offer('Show Diff', COMMANDS.showDiff)] : []),
  ];
}

export function codeLenses(path: string, result: Result | undefined): CodeLens[] {
  const top = startOf(path).range;
  const range = result?.place?.path === path ? result.place.range : top;
  // VS Code drops a test's inline message as soon as any other test runs, and this stays.
  const verdict = result && ['diverged', 'unstable'].includes(result.verdict) ? [verdictLabel(result)] : [];
  return [
    { range: top, command: { title: 'Replay', command: COMMANDS.replay, arguments: [uriOf(path)] } },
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
  return remedies(path, result).map((command) => {
    const blesses = command.command === COMMANDS.bless;
    const title = blesses ? 'Bless the new text of this fixture' : 'Show the diff of this fixture';
    return { title, kind: CodeActionKind.QuickFix, isPreferred: blesses, command };
  });
}
