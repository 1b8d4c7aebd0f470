import { BINDING, PASSWORD_FIELD, type Report, type Spot } from '../reports';
import { findersOf, meantBy } from './finders';

/* Runs in each page of a recording's window, before the page's own scripts, and reports what the person does. */

const DRAG_PIXELS = 10;
const HOVER_MS = 100;
const MODIFIERS = ['Control', 'Alt', 'Meta', 'Shift'];
const NOT_FILLED = ['checkbox', 'radio', 'file', 'button', 'submit', 'reset', 'image'];
/** In a field these only lead to its value, which is reported. */
const EDITING_KEYS = /^(?:Backspace|Delete|Home|End|Insert|Arrow(?:Left|Right)|.)$/u;

/** What these do to the browser, such as a reload, is reported by the browser. */
const BROWSERS_KEYS = /^(?:F5|F12|Alt\+Arrow(?:Left|Right)|(?:Control|Meta)\+(?:Shift\+)?[ilnqrtw])$/i;

/** Where the button went down. The element may be gone by the time that it goes up. */
let pressed:
  { element: Element; spot: Spot; whole: Spot; x: number; y: number; isDragged?: boolean } | undefined;
/** A field that shows its password has not stopped holding one. */
const passwordFields = new WeakSet<Element>();
let hovering: number | undefined;

function report(what: Report): void {
  const send = (window as unknown as Record<string, (report: Report) => Promise<void>>)[BINDING];
  void send?.({ ...what, isInFrame: window !== window.top });
}

function on<Type extends keyof WindowEventMap>(
  type: Type,
  listener: (event: WindowEventMap[Type], element: Element) => void,
): void {
  const hear = (event: WindowEventMap[Type]) => {
    const [element] = event.composedPath();
    if (event.isTrusted && element instanceof Element) listener(event, element);
  };
  window.addEventListener(type, hear, { capture: true, passive: true });
}

function spotOf(element: Element, event?: MouseEvent): Spot {
  const finders = findersOf(element);
  if (!event) return { finders };
  const { left, top } = element.getBoundingClientRect();
  const within = (offset: number) => Math.max(Math.round(offset), 0);
  return {
    finders,
    point: {
      x: within(event.clientX - left - element.clientLeft),
      y: within(event.clientY - top - element.clientTop),
    },
  };
}

/** In a picture or the page's background, it matters where. */
function needsPoint(element: Element): boolean {
  return element.matches('canvas, svg, html, body');
}

function isFilled(element: Element): boolean {
  if (element instanceof HTMLInputElement) return !NOT_FILLED.includes(element.type);
  return (
    element instanceof HTMLTextAreaElement || (element instanceof HTMLElement && element.isContentEditable)
  );
}

function modifiersOf(event: MouseEvent | KeyboardEvent): string[] {
  return MODIFIERS.filter((name) => event.getModifierState(name));
}

function reportPointer(verb: string, event: MouseEvent): void {
  const modifiers = modifiersOf(event);
  if (pressed) report({ do: verb, at: pressed.spot, rest: modifiers.length > 0 ? { modifiers } : {} });
}

function notePasswordFields(): void {
  for (const field of document.querySelectorAll(PASSWORD_FIELD)) passwordFields.add(field);
}

on('pointerdown', (event, pointed) => {
  clearTimeout(hovering);
  notePasswordFields();
  const element = meantBy(pointed);
  const whole = spotOf(element, event);
  const spot = needsPoint(element) ? whole : { finders: whole.finders };
  pressed = { element, spot, whole, x: event.clientX, y: event.clientY };
});

on('pointerup', (event) => {
  if (!pressed || Math.hypot(event.clientX - pressed.x, event.clientY - pressed.y) < DRAG_PIXELS) return;
  pressed.isDragged = true;
  if (isFilled(pressed.element) || pressed.element instanceof HTMLSelectElement) return;
  // What is dragged may be under the pointer, and the place is then what lies beneath.
  const { element } = pressed;
  const under = document.elementsFromPoint(event.clientX, event.clientY);
  const place =
    needsPoint(element) && under.includes(element) ? element : under.find((each) => !element.contains(each));
  if (place) report({ do: 'drag', at: pressed.whole, to: spotOf(place, event) });
});

on('drop', (_, element) => {
  if (pressed) report({ do: 'drag', at: pressed.spot, to: spotOf(meantBy(element)) });
  pressed = undefined;
});

on('click', (event, element) => {
  // A key makes a click with no count, and a label passes its click on to its field.
  if (!pressed || pressed.isDragged || event.detail === 0 || event.detail > 2) return;
  const meant = pressed.element;
  if (meant instanceof HTMLLabelElement && element === meant.control) return;
  if (meant.matches('select, option, input[type="file"]')) return;
  if (meant instanceof HTMLInputElement && ['checkbox', 'radio'].includes(meant.type))
    report({ do: meant.checked ? 'check' : 'uncheck', at: pressed.spot });
  else reportPointer(event.detail === 2 ? 'double_click' : 'click', event);
});

on('contextmenu', (event) => event.button === 2 && reportPointer('right_click', event));

on('pointerover', (event, element) => {
  clearTimeout(hovering);
  if (event.buttons !== 0) return;
  report({ do: 'move' });
  hovering = setTimeout(
    () => element.isConnected && report({ do: 'hover', at: spotOf(meantBy(element)) }),
    HOVER_MS,
  );
});

on('input', (_, element) => {
  if (element instanceof HTMLSelectElement) {
    const labels = [...element.selectedOptions].map(({ label }) => label);
    report({ do: 'select', at: spotOf(element), rest: { value: element.multiple ? labels : labels[0] } });
  } else if (isFilled(element)) {
    notePasswordFields();
    const isPassword = passwordFields.has(element) || element.matches(PASSWORD_FIELD);
    const { value = (element as HTMLElement).innerText } = element as Partial<HTMLInputElement>;
    report({ do: 'fill', at: spotOf(element), rest: { value }, isPassword });
  }
});

on('change', (_, element) => {
  if (!(element instanceof HTMLInputElement) || !element.files) return;
  const at = spotOf(element);
  void Promise.all([...element.files].map(readFile)).then((files) => report({ do: 'upload', at, files }));
});

on('keydown', (event, element) => {
  const { key } = event;
  if (
    [...MODIFIERS, 'AltGraph', 'CapsLock', 'Dead', 'Process', 'Unidentified'].includes(key) ||
    event.isComposing
  )
    return;
  const modifiers = modifiersOf(event).filter((name) => name !== 'Shift' || key.length > 1 || event.ctrlKey);
  const isShortcut = (event.ctrlKey || event.metaKey) && !event.altKey && /^[^acvxyz]$/i.test(key);
  const isNewline = key === 'Enter' && modifiers.length === 0 && !(element instanceof HTMLInputElement);
  if (isFilled(element) && !isShortcut && (EDITING_KEYS.test(key) || isNewline)) return;
  if (element instanceof HTMLSelectElement && key !== 'Tab') return;
  const combination = [...modifiers, key === ' ' ? 'Space' : key].join('+');
  if (!BROWSERS_KEYS.test(combination)) report({ do: 'press', rest: { key: combination } });
});

on('wheel', ({ deltaX, deltaY }, element) => {
  const rest = { dx: Math.round(deltaX), dy: Math.round(deltaY) };
  const holder = scrollerOf(element);
  if (rest.dx !== 0 || rest.dy !== 0) report({ do: 'scroll', at: holder && spotOf(holder), rest });
});

function scrollerOf(element: Element | null): Element | undefined {
  if (!element || element === document.body || element === document.documentElement) return undefined;
  const overflows = element.scrollHeight > element.clientHeight || element.scrollWidth > element.clientWidth;
  const scrolls =
    element.matches('canvas') || (overflows && /auto|scroll/.test(getComputedStyle(element).overflow));
  return scrolls ? element : scrollerOf(element.parentElement);
}

function readFile(file: File): Promise<NonNullable<Report['files']>[number]> {
  return new Promise((resolve) => {
    const reader = new FileReader();
    reader.onload = () =>
      resolve({ name: file.name, type: file.type, base64: (reader.result as string).replace(/^.*,/s, '') });
    reader.readAsDataURL(file);
  });
}
