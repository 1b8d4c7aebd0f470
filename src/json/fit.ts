import { entriesOf, printValue, Verbatim } from '../base/values';

/** How a value is broken into lines. */
export interface Fitting {
  eol: string;
  /** One level of indentation. */
  step: string;
  /** Whether the list under this key has a line for each item, however short or long that is. */
  isListed(key: string, items: readonly unknown[]): boolean;
}

export const WIDTH = 120;

export function printFlat(value: unknown): string {
  return printValue(value, { spaced: true });
}

export function isContainer(value: unknown): value is object {
  return typeof value === 'object' && value !== null && !(value instanceof Verbatim);
}

/** Whether `value`, which stands under `key`, goes on one line of at most `room` characters. */
export function fits(fitting: Fitting, key: string, value: unknown, room: number): boolean {
  // It stops once the room is used up, since a large value is asked about at each of its levels.
  const roomAfter = (name: string, item: unknown, before: number): number => {
    if (!isContainer(item)) return before - printFlat(item).length;
    if (Array.isArray(item) && (item.length > before || fitting.isListed(name, item))) return -1;
    const members = membersOf(item);
    let left = before - Math.max(2 * members.length, 2);
    for (const [label, member] of members)
      if (left >= 0) left = roomAfter(label ?? '', member, left - labelOf(label).length);
    return left;
  };
  return roomAfter(key, value, room) >= 0;
}

/** On one line if it fits there, and else with a line for each member. Later lines start with `margin`. */
export function printFitted(
  fitting: Fitting,
  key: string | undefined,
  value: unknown,
  margin: string,
): string {
  const label = labelOf(key);
  const room = WIDTH - margin.length - label.length;
  const isFlat = !isContainer(value) || fits(fitting, key ?? '', value, room);
  return label + (isFlat ? printFlat(value) : printSpread(fitting, key ?? '', value, margin));
}

/** With a line for each member. */
export function printSpread(fitting: Fitting, key: string, value: object, margin: string): string {
  const lines =
    Array.isArray(value) && fitting.isListed(key, value)
      ? value.map(printFlat)
      : membersOf(value).map(([name, item]) => printFitted(fitting, name, item, margin + fitting.step));
  return enclose(fitting, Array.isArray(value) ? '[]' : '{}', lines, margin);
}

export function enclose(
  { eol, step }: Fitting,
  brackets: '[]' | '{}',
  lines: readonly string[],
  margin: string,
): string {
  if (lines.length === 0) return brackets;
  const start = eol + margin + step;
  return brackets.charAt(0) + start + lines.join(`,${start}`) + eol + margin + brackets.charAt(1);
}

export function labelOf(key: string | undefined): string {
  return key === undefined ? '' : `${JSON.stringify(key)}: `;
}

function membersOf(value: object): [string | undefined, unknown][] {
  return Array.isArray(value) ? value.map((item: unknown) => [undefined, item]) : entriesOf(value);
}
