import path from 'node:path';
import * as is from '../../base/checks';
import { errorAt, failure, unless, type Parsed } from '../../base/source';
import { parseJson, placeAt } from '../../json/document';
import { validate, valueAt } from '../../json/validate';
import { actionEntries, findActionFault, type Action } from '../../model/action-schema';
import { faceOf } from '../../model/flow';
import type { Metadata } from '../../model/schema';
import { readSource } from '../../os/disk';

const action = is.closed(actionEntries);

/** Those of the request's `actionsFile`. Undefined if it has none. */
export function readActions(
  request: Pick<Metadata, 'browser' | 'desktop'> & { cwd: string; actionsFile?: string },
): Parsed<Action[] | undefined> {
  const [{ cwd, actionsFile }, face] = [request, faceOf(request)];
  if (actionsFile === undefined || !face) return { ok: true, value: undefined };
  const source = readSource(path.resolve(cwd, actionsFile));
  const json = source.ok ? parseJson(source.value) : source;
  if (!json.ok) return json;
  const list = valueAt(json.value, []);
  if (!Array.isArray(list) || list.length === 0) {
    const message = 'this must be a list of actions, such as [{"do": "press", "key": "Enter"}].';
    return failure(errorAt(placeAt(json.value, []), message));
  }
  const problems = list.flatMap((item: unknown, index) => {
    const checked = validate(json.value, [index], action, item);
    if (!checked.ok) return checked.problems;
    const fault = findActionFault(checked.value, face);
    return fault === undefined ? [] : errorAt(placeAt(json.value, [index]), fault);
  });
  return unless(problems, list as Action[]);
}
