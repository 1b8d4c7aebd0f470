import * as vscode from 'vscode';
import type { Mark, Message, Report } from '../server/protocol';

/** package.json offers Bless on a message whose context value starts so. The rest names the output that it shows. */
const BLESSABLE = 'retake.changed:';

export function toRange({ start, end }: Mark['range']): vscode.Range {
  return new vscode.Range(start.line, start.character, end.line, end.character);
}

export function testMessages(report: Report): vscode.TestMessage[] {
  return report.messages.map(({ text, place, diff }) => {
    const message = diff
      ? vscode.TestMessage.diff(text, diff.expected, diff.actual)
      : new vscode.TestMessage(text);
    message.location = new vscode.Location(vscode.Uri.file(place.path), toRange(place.range));
    if (report.remedy === 'bless') message.contextValue = BLESSABLE + report.outputId;
    if (report.remedy === 'amend') message.contextValue = 'retake.amendable';
    if (report.remedy === 'recordAgain') message.contextValue = 'retake.diverged';
    return message;
  });
}

export function outputShownBy(message: vscode.TestMessage): string | undefined {
  return message.contextValue?.startsWith(BLESSABLE)
    ? message.contextValue.slice(BLESSABLE.length)
    : undefined;
}

export function serverStoppedReport(path: string): Report {
  return errorReport(path, "Retake's server stopped before this fixture had a result. Run it again.");
}

export function errorReport(path: string, reason: string, place?: Message['place']): Report {
  const start = { line: 0, character: 0 };
  const messages = [{ text: reason, place: place ?? { path, range: { start, end: start } } }];
  return {
    path,
    verdict: 'errored',
    reason,
    durationMs: 0,
    outputId: '',
    hasDiff: false,
    messages,
    marks: [],
  };
}
