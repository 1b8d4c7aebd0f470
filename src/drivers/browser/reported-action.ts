import { isDeepStrictEqual } from 'node:util';
import { safeParse } from 'valibot';
import { decodeBytes } from '../../base/bytes';
import {
  actionSchema,
  findActionFault,
  type Action,
  type Face,
  type Target,
} from '../../model/action-schema';
import { storedContent } from '../../model/draft';
import type { Report, Spot } from './reports';
import { nodesIn } from './tree';

/** The action that a page has reported, if it is one. `tree` is that of the page just before. */
export function actionOf(report: Report, tree: string, face: Face): Action | undefined {
  const { at, to, rest, files } = report;
  const action: unknown = {
    do: report.do === 'click' && face === 'phone' && !rest?.modifiers ? 'tap' : report.do,
    ...(at && targetOf(at, tree)),
    ...(to && { to: targetOf(to, tree) }),
    ...rest,
    ...(files && {
      files: files.map(({ name, type, base64 }) => ({
        name,
        ...(type && { type }),
        ...storedContent(decodeBytes(Buffer.from(base64, 'base64'))),
      })),
    }),
  };
  const checked = safeParse(actionSchema, action);
  return checked.success && findActionFault(checked.output, face) === undefined ? checked.output : undefined;
}

/**
 * A test id outlasts a change of wording, so it comes first. A role and name are taken only where the tree agrees
 * with the page's script, since a replay finds them as the tree has them.
 */
function targetOf({ finders: { testId, named, label, selector }, point }: Spot, tree: string): Target {
  if (testId !== undefined) return { test_id: testId, ...point };
  const alike = nodesIn(tree).filter(({ role, name }) => role === named?.role && name === named.name);
  if (alike.length === named?.count)
    return { role: named.role, name: named.name, ...(named.count > 1 && { nth: named.nth }), ...point };
  return { ...(label === undefined ? { selector } : { label }), ...point };
}

/** The one action that `last` and `next` make together, if they do. */
export function joined(last: Action, next: Action): Action | undefined {
  const targetIn = ({ role, name, label, test_id, selector, nth }: Action) => [
    role,
    name,
    label,
    test_id,
    selector,
    nth,
  ];
  const isSameTarget = isDeepStrictEqual(targetIn(last), targetIn(next));
  const isClick = last.do === 'click' || last.do === 'tap';
  if (next.do === 'double_click' && isClick) return { ...last, do: next.do };
  if (!isSameTarget || last.do !== next.do) return undefined;
  if (next.do === 'fill') return next;
  if (next.do !== 'scroll') return undefined;
  const [dx, dy] = [(last.dx ?? 0) + (next.dx ?? 0), (last.dy ?? 0) + (next.dy ?? 0)];
  return dx === 0 && dy === 0 ? undefined : { ...next, dx, dy };
}
