import type { FrameLocator, Locator, Page } from 'playwright-core';
import { hasElement, type Action } from '../../model/action-schema';
import { PASSWORD_FIELD } from './reports';
import { locatorOf } from './targets';

/** The name of the password field that the action types into. */
export async function passwordFieldOf(action: Action, page: Page): Promise<string | undefined> {
  if (!['fill', 'type', 'press'].includes(action.do)) return undefined;
  const target = hasElement(action) ? locatorOf(page, action) : await focusedIn(page);
  // Playwright fills the field of a label, in place of the label.
  const isPassword = (elements: { control?: unknown }[], selector: string) =>
    elements.some((each) =>
      ((each.control ?? each) as { matches(selector: string): boolean }).matches(selector),
    );
  if (!(await target.evaluateAll(isPassword, PASSWORD_FIELD))) return undefined;
  return action.name ?? action.label ?? action.test_id ?? action.selector ?? 'Password';
}

/** The values that the page shows as dots. */
export function passwordsIn(page: Page): Promise<string[]> {
  return page
    .locator('input[type="password" i]')
    .evaluateAll((fields: { value: string }[]) => fields.map(({ value }) => value));
}

/** Where keys go, which may be within a frame. */
async function focusedIn(scope: Page | FrameLocator): Promise<Locator> {
  const frames = scope.locator('iframe');
  const index = await frames.evaluateAll((all: { getRootNode(): { activeElement: unknown } }[]) =>
    all.findIndex((each) => each.getRootNode().activeElement === each),
  );
  return index < 0 ? scope.locator(':focus').last() : focusedIn(frames.nth(index).contentFrame());
}
