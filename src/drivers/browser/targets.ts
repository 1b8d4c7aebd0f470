import type { Locator, Page } from 'playwright-core';
import { excerpt } from '../../base/display';
import type { Target } from '../../model/action-schema';
import { describeTarget } from '../../model/flow';
import { nearestTo, nodesIn, type Named } from './tree';

const CANDIDATES_SHOWN = 5;
const TEST_ID = 'data-testid';

export function locatorOf(page: Page, { role, name, label, test_id, selector = '', nth }: Target): Locator {
  let all = page.locator(selector);
  if (role !== undefined)
    all = page.getByRole(role as Parameters<Page['getByRole']>[0], { name, exact: true });
  else if (label !== undefined) all = fieldsLabelled(page, label);
  else if (test_id !== undefined) all = page.getByTestId(test_id);
  return nth === undefined ? all : all.nth(nth);
}

/** Playwright takes the text of a select or a textarea for a part of the label that is around it. */
function fieldsLabelled(page: Page, name: string): Locator {
  return (['combobox', 'listbox', 'textbox'] as const).reduce(
    (all, role) => all.or(page.locator('label').getByRole(role, { name, exact: true })),
    page.getByLabel(name, { exact: true }),
  );
}

/** Without its point. */
export function describeElement(target: Target): string {
  return excerpt(describeTarget({ ...target, x: undefined }), 200);
}

/** For a target that does not have exactly one element. `tree` is that of the page. */
export async function describeMiss(
  page: Page,
  target: Target,
  tree: string,
): Promise<{ reason: string; detail: string }> {
  const matches = await locatorOf(page, { ...target, nth: undefined }).all();
  const subject = describeElement(target);
  if (matches.length > 1 && target.nth === undefined) {
    const around = await Promise.all(
      matches.slice(0, CANDIDATES_SHOWN).map((match) =>
        match
          .locator('..')
          .innerText()
          .catch(() => ''),
      ),
    );
    const lines = around.map(
      (text, nth) => `\n  "nth": ${nth}, within "${excerpt(text.replace(/\s+/g, ' '), 60)}"`,
    );
    return {
      reason: `now has ${matches.length} of ${subject}, where the action needs one`,
      detail: `To mean one of them, give the action its "nth", or another target:${lines.join('')}`,
    };
  }
  const reason = `now has no ${subject}`;
  if (matches.length > 0)
    return { reason, detail: `It has only ${matches.length}, and "nth" counts from 0.` };
  const candidates = await candidatesFor(page, target, tree);
  const lines = candidates.slice(0, CANDIDATES_SHOWN).map((each) => `\n  ${describeElement(each)}`);
  return {
    reason,
    detail: lines.length > 0 ? `The nearest are:${lines.join('')}` : 'The page has nothing like it.',
  };
}

async function candidatesFor(page: Page, target: Target, tree: string): Promise<Target[]> {
  const { role, name, label, test_id, selector } = target;
  if (test_id !== undefined) {
    const holders = await page.locator(`[${TEST_ID}]`).all();
    const ids = await Promise.all(holders.slice(0, 200).map((each) => each.getAttribute(TEST_ID)));
    const nodes = ids.map((id): Named => ({ role: '', name: id ?? '' }));
    if (nodes.length > 0) return nearestTo({ name: test_id }, nodes).map((each) => ({ test_id: each.name }));
  }
  const wanted = { role, name: name ?? label ?? test_id ?? selector };
  return nearestTo(wanted, nodesIn(tree)).map((each) => ({ role: each.role, name: each.name || undefined }));
}
