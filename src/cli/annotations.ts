import path from 'node:path';
import { visible } from '../base/display';
import { startOf, type Problem } from '../base/source';
import type { Result } from '../compare/result';
import { failureText } from '../engine/report/diff-text';
import { isWithin, realPathOf, relativePath, workTreeOf } from '../os/disk';

/** An annotation stands among the lines of a pull request, and the log has the rest. */
const MAX_MESSAGE_LENGTH = 4000;

type Annotation = Problem & { title: string };

/** GitHub workflow commands, one to a line. A fault that stopped many fixtures is annotated once. */
export function annotationLines(results: readonly Result[], problems: readonly Problem[]): string[] {
  const annotations = [
    ...results.filter(({ verdict }) => verdict !== 'passed' && verdict !== 'skipped').map(ofResult),
    ...problems.map((problem) => ({ ...problem, title: 'Retake' })),
  ];
  const distinct = new Map<string, Annotation>();
  for (const annotation of annotations) {
    const key = JSON.stringify([annotation.path, annotation.range.start.line, annotation.message]);
    if (!distinct.has(key)) distinct.set(key, annotation);
  }
  return [...distinct.values()].map(workflowCommand);
}

function ofResult(result: Result): Annotation {
  const { path: file, verdict, place } = result;
  const message = failureText(result, MAX_MESSAGE_LENGTH);
  return { ...(place ?? startOf(file)), severity: 'error', title: `Retake: ${verdict}`, message };
}

function workflowCommand({ severity, path: file, range, title, message }: Annotation): string {
  const properties = Object.entries({ file: repositoryPath(file), line: range.start.line + 1, title }).map(
    ([name, value]) => `${name}=${escaped(String(value), /[%\n:,]/g)}`,
  );
  return `::${severity} ${properties.join(',')}::${escaped(shortened(visible(message)), /[%\n]/g)}`;
}

/** GitHub looks a file up from the repository's root, wherever the step runs. */
function repositoryPath(file: string): string {
  const workspace = process.env.GITHUB_WORKSPACE;
  const spellings = workspace ? [path.resolve(workspace), realPathOf(workspace)] : [];
  const root = spellings.find((folder) => isWithin(folder, file)) ?? workTreeOf(path.dirname(file));
  return relativePath(root ?? process.cwd(), file);
}

function shortened(text: string): string {
  if (text.length <= MAX_MESSAGE_LENGTH) return text;
  return `${text.slice(0, MAX_MESSAGE_LENGTH).toWellFormed()}\n… and more, which "retake run --verbose" shows`;
}

/** The runner also knows an older form of command, "##[name]", anywhere in a line. */
function escaped(text: string, special: RegExp): string {
  return visible(text).replace(special, encodeURIComponent).replaceAll('##[', '## [');
}
