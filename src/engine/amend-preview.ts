import { counted } from '../base/display';
import { groupBy } from '../base/group-by';
import type { AddedCall, Origin, Question } from '../model/new-call';
import type { FieldChange } from '../worker/protocol';

interface Previewed {
  before: { path: string };
  fields: readonly FieldChange[];
  added: readonly AddedCall[];
}

type NameOf = (path: string) => string;

/** Each new call and each field once, the most widespread first, with what it is in each fixture. */
export function previewAmendments(proposals: readonly Previewed[], nameOf: NameOf): string[] {
  const all = proposals.flatMap(({ before: { path }, fields, added }) => [
    ...added.map(({ call, origin }) => ({
      path,
      title: `${call}: a new call`,
      change: origin
        ? `answered as in ${describeOrigins([origin], nameOf)}`
        : 'with the response that you gave',
    })),
    ...fields.map(({ call, field, before, after }) => ({
      path,
      title: `${call}: ${field.replace(/\[\d+\]/g, '[]')}`,
      change: `${before || '(absent)'} → ${after || '(absent)'}`,
    })),
  ]);
  return [...groupBy(all, ({ title }) => title)]
    .sort(([, a], [, b]) => b.length - a.length)
    .flatMap(([title, changes]) => [
      `${title} (${counted(new Set(changes.map(({ path }) => path)).size, 'fixture')})`,
      ...changes.map(({ path, change }) => `  ${nameOf(path)}: ${change}`),
    ]);
}

export function warningAbout(proposals: readonly Previewed[]): string {
  return proposals.some(({ added }) => added.length > 0)
    ? 'No server gave these responses to these runs, and it might answer differently. Record again to be sure.'
    : 'The responses stay as recorded, though the server might answer the new requests differently. Record again to be sure.';
}

export function describeQuestion({ call, options, problem }: Question): string {
  if (problem !== undefined) return `the response for ${call} cannot be used: ${problem.replace(/\.$/, '')}.`;
  return options.length > 0
    ? `the project's fixtures answer ${call} in ${options.length} ways.`
    : `no fixture of the project has a response to this ${call}.`;
}

/** What a person is told before they answer. `paths` are the fixtures that make the request. */
export function introduce(
  question: Question,
  paths: readonly string[],
  nameOf: NameOf,
): { title: string; why: string } {
  const who = paths.length === 1 ? nameOf(paths[0] ?? '') : counted(paths.length, 'fixture');
  const why = describeQuestion(question).replace(/^./, (letter) => letter.toUpperCase());
  return { title: `New call in ${who}: ${question.request}`, why };
}

/** Such as `a.session.json:14 and 2 more`. */
export function describeOrigins([first, ...rest]: readonly Origin[], nameOf: NameOf): string {
  return `${nameOf(first?.path ?? '')}:${first?.line ?? 1}${rest.length > 0 ? ` and ${rest.length} more` : ''}`;
}
