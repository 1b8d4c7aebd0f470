import fc from 'fast-check';

/** The choices that decide how a value is written. */
export interface Style {
  eol: string;
  step: string;
  /** Containers this deep and deeper are written on one line. */
  inlineFrom: number;
  space: string;
  /** Comments and trailing commas. */
  relaxed: boolean;
  /** Drawn in turn, for each place where the layout may be irregular. */
  dice: number[];
}

export const styles: fc.Arbitrary<Style> = fc.record({
  eol: fc.constantFrom('\n', '\r\n'),
  step: fc.constantFrom('  ', '\t', '    ', ''),
  inlineFrom: fc.constantFrom(9, 0, 2, 3, 4),
  space: fc.constantFrom(' ', ''),
  relaxed: fc.boolean(),
  dice: fc.array(fc.nat(23), { maxLength: 40 }),
});

export function write(value: unknown, { eol, step, inlineFrom, space, relaxed, dice }: Style): string {
  let rolls = 0;
  const roll = () => dice[rolls++ % dice.length] ?? 23;
  const filler = () => {
    const comments = [
      `/* ${rolls}, ] */`,
      ` // ${rolls} "," ${eol}`,
      `${eol}// ${rolls}${eol}`,
      `/*${eol}${rolls}*/ `,
    ];
    return [' ', eol, ...(relaxed ? comments : [])][roll()] ?? '';
  };
  const print = (item: unknown, depth: number): string => {
    if (typeof item !== 'object' || item === null) {
      // As Go's encoder does, and `JSON.stringify` does not.
      return JSON.stringify(item).replaceAll('<', '\\u003c');
    }
    const isArray = Array.isArray(item);
    const lineAt = (level: number) => (depth < inlineFrom ? eol + step.repeat(level) : '');
    const entries = Object.entries(item).filter(([, child]) => child !== undefined);
    const items = entries.map(([key, child], index) => {
      const lead = lineAt(depth + 1) || (index > 0 ? space : '');
      const label = isArray ? '' : `"${key}":${filler()}${space}`;
      const comma = index < entries.length - 1 || (relaxed && roll() < 8) ? ',' : '';
      return lead + filler() + label + print(child, depth + 1) + filler() + comma + filler();
    });
    const inside = items.length > 0 ? items.join('') + lineAt(depth) : filler();
    return isArray ? `[${inside}]` : `{${inside}}`;
  };
  return print(value, 0) + filler();
}
