import type { Colour, Style } from './model';

export const STYLE_SEQUENCE = new RegExp(String.raw`\x1b\[([\d;:]{0,200})m`, 'g');

export const ATTRIBUTE_CODES = { bold: 1, dim: 2, italic: 3, underline: 4, inverse: 7, struck: 9 } as const;

const SWITCHES = new Map<number, Style>([
  ...Object.entries(ATTRIBUTE_CODES).map(([name, code]): [number, Style] => [code, { [name]: true }]),
  [22, { bold: undefined, dim: undefined }],
  [23, { italic: undefined }],
  [24, { underline: undefined }],
  [27, { inverse: undefined }],
  [29, { struck: undefined }],
  [39, { foreground: undefined }],
  [49, { background: undefined }],
]);
const [FOREGROUND, BACKGROUND, UNDERLINE] = [38, 48, 58];
const [EXACT, INDEXED] = [2, 5];

/** Concealed text is shown all the same, since a reader of a fixture must see all that it holds. */
export function applyStyle(before: Style, parameters: string): Style {
  let style = { ...before };
  const queue = parameters.split(';');
  for (let next = queue.shift(); next !== undefined; next = queue.shift()) {
    const code = next === '4:0' ? 24 : parseInt(next, 10) || 0;
    if (code === 0) style = {};
    else if (code >= 30 && code <= 37) style.foreground = code - 30;
    else if (code >= 40 && code <= 47) style.background = code - 40;
    else if (code >= 90 && code <= 97) style.foreground = code - 90 + 8;
    else if (code >= 100 && code <= 107) style.background = code - 100 + 8;
    else if (code === FOREGROUND || code === BACKGROUND || code === UNDERLINE) {
      const joined = next.split(':').slice(1).map(Number);
      const count = Number(queue[0]) === EXACT ? 4 : 2;
      const colour = extendedColour(joined.length > 0 ? joined : queue.splice(0, count).map(Number));
      if (code !== UNDERLINE) style[code === FOREGROUND ? 'foreground' : 'background'] = colour;
    } else Object.assign(style, SWITCHES.get(code));
  }
  return style;
}

function extendedColour([mode, ...values]: number[]): Colour | undefined {
  if (!values.every((value) => value <= 255)) return undefined;
  // The form with colons may name a colour space first.
  if (mode === EXACT && values.length >= 3) return hex(values.slice(-3));
  const [index] = values;
  if (mode !== INDEXED || index === undefined) return undefined;
  if (index < 16) return index;
  if (index >= 232) return hex(Array<number>(3).fill(8 + (index - 232) * 10));
  const steps = [36, 6, 1].map((unit) => Math.floor((index - 16) / unit) % 6);
  return hex(steps.map((step) => (step === 0 ? 0 : 55 + step * 40)));
}

function hex(channels: number[]): string {
  return `#${channels.map((channel) => channel.toString(16).padStart(2, '0')).join('')}`;
}
