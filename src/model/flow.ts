import { excerpt } from '../base/display';
import type { Action, Face, Target } from './action-schema';
import { eventsIn, eventsOf, storedText, type EventOf, type Fixture } from './fixture';
import type { Metadata } from './schema';
import { nameOfPicture, screenshotOf } from './screenshots';

/* A flow is a fixture whose program is used through a browser or a desktop. */

export interface PixelSize {
  width: number;
  height: number;
}

/** What a flow expects to be shown. */
export type ViewEvent = EventOf<'page' | 'screenshot'>;

export const PORT_PLACEHOLDER = 'retake.port';

const USUAL_SIZES: Record<Face, PixelSize> = {
  browser: { width: 1280, height: 720 },
  phone: { width: 390, height: 844 },
  desktop: { width: 800, height: 600 },
};

/** Undefined for a fixture that is no flow. */
export function faceOf({ browser, desktop }: Pick<Metadata, 'browser' | 'desktop'>): Face | undefined {
  if (browser) return browser.phone ? 'phone' : 'browser';
  return desktop && 'desktop';
}

export function isFlow({ metadata }: Pick<Fixture, 'metadata'>): boolean {
  return faceOf(metadata) !== undefined;
}

export function flowSize(metadata: Metadata): PixelSize {
  const [given, usual] = [metadata.browser ?? metadata.desktop, USUAL_SIZES[faceOf(metadata) ?? 'browser']];
  return { width: given?.width ?? usual.width, height: given?.height ?? usual.height };
}

export function viewsOf(fixture: Fixture): ViewEvent[] {
  return eventsIn(fixture).filter((event) => event.kind === 'page' || event.kind === 'screenshot');
}

/** Whether it expects just what the view before it does. */
export function repeatsView(fixture: Fixture, view: ViewEvent): boolean {
  const before = viewsOf(fixture).findLast(({ index }) => index < view.index);
  const contentOf = (event: ViewEvent) =>
    event.kind === 'page' ? storedText(event) : nameOfPicture(screenshotOf(fixture, event).png);
  return before !== undefined && contentOf(before) === contentOf(view);
}

/** Those that are not merely waits. */
export function actingEvents(fixture: Fixture): EventOf<'action'>[] {
  return eventsOf(fixture, 'action').filter(({ data }) => data.do !== 'wait');
}

/** Such as `button "Add"`. Empty for an action that has none. */
export function describeTarget({ role, name, label, test_id, selector, nth, window, x, y }: Target): string {
  const words = [
    role,
    name !== undefined && quoted(name),
    label !== undefined && `label ${quoted(label)}`,
    test_id !== undefined && `test id ${quoted(test_id)}`,
    selector !== undefined && `selector ${quoted(selector)}`,
    nth !== undefined && `(nth ${nth})`,
    window !== undefined && `window ${quoted(window)}`,
    x !== undefined && `at ${x},${y ?? 0}`,
  ];
  return words.filter(Boolean).join(' ');
}

/** Such as `fill textbox "Title" with "milk"`, on one visible line. */
export function describeAction(action: Action): string {
  const { to, value, key, modifiers, files, url, dx, dy, scale, answer, gone } = action;
  const target = describeTarget(action);
  const words = [
    action.do === 'wait' ? 'wait for' : action.do.replace('_', ' '),
    answer,
    key !== undefined && (target ? `${key} in` : key),
    target,
    to && `to ${describeTarget(to)}`,
    modifiers?.length && `with ${modifiers.join('+')}`,
    value !== undefined && `${target || answer ? 'with ' : ''}${[value].flat().map(quoted).join(', ')}`,
    files && `with ${files.map((file) => quoted(typeof file === 'string' ? file : file.name)).join(', ')}`,
    url,
    (dx ?? dy) !== undefined && `by ${dx ?? 0},${dy ?? 0}`,
    scale !== undefined && `by ${scale}`,
    gone && 'to go',
  ];
  return excerpt(words.filter(Boolean).join(' '), 300);
}

/** The same without what it types, which may be a password that is not yet known for one. */
export function describeDoing(action: Action): string {
  return describeAction({ ...action, value: action.do === 'select' ? action.value : undefined });
}

function quoted(text: string): string {
  return `"${text}"`;
}
