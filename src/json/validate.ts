import { findNodeAtLocation, getNodeValue, type JSONPath } from 'jsonc-parser';
import * as v from 'valibot';
import { errorAt, unless, type Parsed, type Problem } from '../base/source';
import { placeAt, placeOfKey, type JsonDocument } from './document';

export const MAX_PROBLEMS = 50;

export function valueAt(document: JsonDocument, path: JSONPath): unknown {
  const node = findNodeAtLocation(document.tree, path);
  return node && getNodeValue(node);
}

/** Checks `value`, which stands at `base` in the document, and returns it as it is, with its type. */
export function validate<T>(
  document: JsonDocument,
  base: JSONPath,
  schema: v.GenericSchema<Record<string, unknown>, T>,
  value: unknown,
): Parsed<T> {
  const { issues = [] } = v.safeParse(schema, value, { abortPipeEarly: true });
  const problems = issues.slice(0, MAX_PROBLEMS).map((issue) => describeIssue(document, base, issue));
  return unless(problems, value as T);
}

function describeIssue(document: JsonDocument, base: JSONPath, issue: v.BaseIssue<unknown>): Problem {
  const path = [...base, ...(issue.path ?? []).map((item) => item.key as string | number)];
  const place = issue.path?.at(-1)?.origin === 'key' ? placeOfKey(document, path) : placeAt(document, path);
  const subject = path.length === 0 ? 'the document' : `"${dottedPath(path)}"`;
  return errorAt(place, `${subject} ${issue.message}`);
}

/** Such as `items[2].id`. */
export function dottedPath(path: JSONPath): string {
  const steps = path.map((step) => (typeof step === 'number' ? `[${step}]` : `.${step}`));
  return steps.join('').replace(/^\./, '');
}
