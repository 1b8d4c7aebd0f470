import { computeAccessibleName, getRole, isInaccessible } from 'dom-accessibility-api';
import type { Finders } from '../reports';

const CONTROLS =
  'a[href], button, input, select, textarea, summary, label, [role], [contenteditable], [draggable="true"], [data-testid]';
/** Roles that only hold other things. A click within one means what was clicked. */
const HOLDERS =
  /^(?:application|banner|dialog|document|form|grid|group|list|main|menu|navigation|region|table|tabpanel)$/;
const LONGEST_NAME = 80;
/** Frameworks number their ids anew on each load. */
const STEADY_ID = /^[a-z][a-z_-]*$/i;

/** What a person means who points at `element`: the button, and not the icon in it. */
export function meantBy(element: Element): Element {
  const control = element.closest(CONTROLS);
  if (!control || HOLDERS.test(control.getAttribute('role') ?? '')) return element;
  const isOnlyMarked = !control.matches(CONTROLS.replace(', [data-testid]', ''));
  return isOnlyMarked ? element : control;
}

export function findersOf(element: Element): Finders {
  const all = allElements(document);
  const testId = element.getAttribute('data-testid') ?? undefined;
  const label = labelOf(element);
  const isOnly = (keyOf: (each: Element) => unknown, key: unknown) =>
    all.filter((each) => keyOf(each) === key).length === 1;
  return {
    testId: testId && isOnly((each) => each.getAttribute('data-testid'), testId) ? testId : undefined,
    named: namedOf(element, all),
    label: label && isOnly(labelOf, label) ? label : undefined,
    selector: selectorOf(element),
  };
}

function namedOf(element: Element, all: readonly Element[]): Finders['named'] {
  const [role, name] = [roleOf(element), nameOf(element)];
  if (!role || name === '' || name.length > LONGEST_NAME) return undefined;
  const alike = all.filter((each) => roleOf(each) === role && nameOf(each) === name && !isInaccessible(each));
  const nth = alike.indexOf(element);
  return nth === -1 ? undefined : { role, name, nth, count: alike.length };
}

/** As Playwright has it, which gives a role also to fields that have none by the standard. */
function roleOf(element: Element): string | null {
  if (element instanceof HTMLInputElement && element.type === 'file') return 'button';
  return getRole(element) ?? (element instanceof HTMLInputElement ? 'textbox' : null);
}

function nameOf(element: Element): string {
  return tidy(computeAccessibleName(element) || (element.getAttribute('placeholder') ?? ''));
}

function labelOf(element: Element): string | undefined {
  const [label] = (element as Partial<HTMLInputElement>).labels ?? [];
  const text = element.getAttribute('aria-label') ?? label?.textContent;
  return text ? tidy(text) : undefined;
}

function tidy(text: string): string {
  return text.replace(/\s+/g, ' ').trim();
}

/** Playwright's selectors see through shadow roots, and so does this. */
function selectorOf(element: Element): string {
  const root = element.getRootNode() as Document | ShadowRoot;
  const host = root instanceof ShadowRoot ? `${selectorOf(root.host)} ` : '';
  const { id, localName, parentElement: parent } = element;
  if (STEADY_ID.test(id) && root.querySelectorAll(`#${id}`).length === 1) return `${host}#${id}`;
  const tag = CSS.escape(localName);
  const siblings = [...(parent ?? root).children].filter((each) => each.localName === localName);
  const own = siblings.length > 1 ? `${tag}:nth-of-type(${siblings.indexOf(element) + 1})` : tag;
  if (!parent || element === document.body) return host ? `${host}> ${own}` : own;
  return `${selectorOf(parent)} > ${own}`;
}

function allElements(root: Document | ShadowRoot): Element[] {
  return [...root.querySelectorAll('*')].flatMap((each) => [
    each,
    ...(each.shadowRoot ? allElements(each.shadowRoot) : []),
  ]);
}
