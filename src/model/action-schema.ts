import * as v from 'valibot';
import * as is from '../base/checks';

/** What a kind of action may say besides `do`. A target is either `needed` or `optional`. */
interface Form {
  target?: 'needed' | 'optional';
  needs?: readonly string[];
  takes?: readonly string[];
}

const POINT = ['x', 'y'];
const WAY = ['dx', 'dy'];
const CLICK: Form = { target: 'needed', takes: [...POINT, 'modifiers'] };

const IN_BROWSER = {
  click: CLICK,
  double_click: CLICK,
  right_click: CLICK,
  hover: CLICK,
  drag: { target: 'needed', needs: ['to'], takes: POINT },
  type: { target: 'optional', needs: ['value'] },
  press: { target: 'optional', needs: ['key'] },
  fill: { target: 'needed', needs: ['value'] },
  select: { target: 'needed', needs: ['value'] },
  check: { target: 'needed' },
  uncheck: { target: 'needed' },
  upload: { target: 'needed', needs: ['files'] },
  navigate: { needs: ['url'] },
  back: {},
  reload: {},
  scroll: { target: 'optional', takes: WAY },
  tap: { target: 'needed', takes: POINT },
  swipe: { target: 'optional', takes: [...POINT, ...WAY] },
  long_press: { target: 'needed', takes: POINT },
  pinch: { target: 'optional', needs: ['scale'], takes: POINT },
  dialog: { needs: ['answer'], takes: ['value'] },
  wait: { target: 'optional', takes: ['url', 'gone'] },
} satisfies Record<string, Form>;

export type Verb = keyof typeof IN_BROWSER;

const DESKTOP_CLICK: Form = { needs: POINT, takes: ['window', 'modifiers'] };

const ON_DESKTOP: Partial<Record<Verb, Form>> = {
  click: DESKTOP_CLICK,
  double_click: DESKTOP_CLICK,
  right_click: DESKTOP_CLICK,
  hover: { needs: POINT, takes: ['window'] },
  drag: { needs: [...POINT, 'to'], takes: ['window'] },
  type: { needs: ['value'], takes: ['window'] },
  press: { needs: ['key'], takes: ['window'] },
  scroll: { needs: POINT, takes: [...WAY, 'window'] },
  wait: { needs: ['window'], takes: ['gone'] },
};

const TOUCH: readonly Verb[] = ['tap', 'swipe', 'long_press', 'pinch'];
const WAYS_TO_FIND = ['role', 'label', 'test_id', 'selector'];
const TARGET_KEYS = [...WAYS_TO_FIND, 'name', 'nth'];
const ONE_TARGET = 'one of "role" (with "name"), "label", "test_id" and "selector"';

const fromZero = v.pipe(is.integer, v.minValue(0, 'must not be negative. Count from 0.'));

const place = {
  role: v.optional(is.name),
  name: v.optional(is.text),
  label: v.optional(is.name),
  test_id: v.optional(is.name),
  selector: v.optional(is.name),
  nth: v.optional(fromZero),
  window: v.optional(is.name),
  x: v.optional(fromZero),
  y: v.optional(fromZero),
};

const placeSchema = is.closed(place);

const inlineFile = is.closed({
  name: is.name,
  type: v.optional(is.name),
  lines: v.optional(is.list(is.text)),
  text: v.optional(is.text),
  base64: v.optional(is.base64),
});

export const actionEntries = {
  do: is.oneOf(Object.keys(IN_BROWSER) as Verb[]),
  ...place,
  to: v.optional(placeSchema),
  value: v.optional(v.lazy((value) => (Array.isArray(value) ? is.list(is.text) : is.argument))),
  key: v.optional(is.name),
  modifiers: v.optional(is.list(is.oneOf(['Alt', 'Control', 'Meta', 'Shift']))),
  files: v.optional(is.list(v.lazy((file) => (is.isRecord(file) ? inlineFile : is.name)))),
  url: v.optional(is.name),
  dx: v.optional(is.integer),
  dy: v.optional(is.integer),
  scale: v.optional(
    v.pipe(is.number, v.gtValue(0, 'must be above 0. Give 2 to zoom in, or 0.5 to zoom out.')),
  ),
  answer: v.optional(is.oneOf(['accept', 'dismiss'])),
  gone: v.optional(is.flag),
  redraws: v.optional(is.flag),
};

export const actionSchema = is.open(actionEntries);

export type Action = v.InferOutput<typeof actionSchema>;
/** An element of a page or a window of the desktop, and perhaps a point in it. */
export type Target = v.InferOutput<typeof placeSchema>;

/** What a flow runs in. */
export type Face = 'browser' | 'phone' | 'desktop';

export function hasElement(target: Target): boolean {
  return WAYS_TO_FIND.some((key) => target[key as keyof Target] !== undefined);
}

/** Why an action whose values are each valid cannot be done, as a sentence. */
export function findActionFault(action: Action, face: Face): string | undefined {
  const verb = `"${action.do}"`;
  const form: Form | undefined = face === 'desktop' ? ON_DESKTOP[action.do] : IN_BROWSER[action.do];
  if (!form) return `a desktop has no ${verb}. Use one of ${Object.keys(ON_DESKTOP).join(', ')}.`;
  if (face === 'browser' && TOUCH.includes(action.do))
    return `${verb} needs a touch screen. Put "phone": true in "browser", or record with --phone.`;
  const given = keysIn(action);
  const { target, needs = [], takes = [] } = form;
  const allowed = ['do', ...needs, ...takes, ...(target ? TARGET_KEYS : [])];
  if (face !== 'desktop' && action.do !== 'wait') allowed.push('redraws');
  const stray = given.find((key) => key in actionEntries && !allowed.includes(key));
  if (stray)
    return `"${stray}" means nothing for ${verb}${face === 'desktop' ? ' on a desktop' : ''}. Remove it.`;
  const lacking = needs.find((key) => !given.includes(key));
  if (lacking) return `${verb} needs "${lacking}". Add it.`;
  if (target === 'needed' && !hasElement(action)) return `${verb} needs a target. Give ${ONE_TARGET}.`;
  return findTargetFault(action) ?? findDetailFault(action, face);
}

function findDetailFault(action: Action, face: Face): string | undefined {
  const { do: verb, to, dx = 0, dy = 0 } = action;
  if (Array.isArray(action.value) && verb !== 'select') return `"${verb}" takes one string as its "value".`;
  if (verb === 'wait' && face !== 'desktop' && hasElement(action) === (action.url !== undefined))
    return '"wait" is for either a target or a "url". Give one of them.';
  if ((verb === 'swipe' || (verb === 'scroll' && !hasElement(action))) && dx === 0 && dy === 0)
    return `"${verb}" needs "dx" or "dy". Say how far it goes.`;
  if (!to) return undefined;
  if (face === 'desktop' ? hasElement(to) || to.x === undefined : !hasElement(to) || to.window !== undefined)
    return `"to" needs ${face === 'desktop' ? '"x" and "y", and no element' : ONE_TARGET}. Correct it.`;
  return findTargetFault(to);
}

function findTargetFault(target: Target): string | undefined {
  const ways = keysIn(target).filter((key) => WAYS_TO_FIND.includes(key));
  if (ways.length > 1) return `a target has only ${ONE_TARGET}. Remove the others.`;
  if (target.name !== undefined && target.role === undefined) return '"name" needs a "role". Add it.';
  if (target.nth !== undefined && ways.length === 0) return `"nth" needs a target. Give ${ONE_TARGET}.`;
  return (target.x === undefined) === (target.y === undefined)
    ? undefined
    : 'a point needs both "x" and "y".';
}

function keysIn(value: object): string[] {
  return Object.entries(value).flatMap(([key, each]) => (each === undefined ? [] : key));
}
