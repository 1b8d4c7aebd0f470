const [ESC, BEL] = ['\x1b', '\x07'];

/** A control sequence with its parameters and last letter, a string such as a title, any other escape, or a control. */
const CONTROL = new RegExp(
  [
    String.raw`${ESC}\[([0-?]*)[ -/]*([@-~])`,
    String.raw`${ESC}[\]PX^_][^${BEL}${ESC}]*`,
    String.raw`${ESC}[ -/]*[0-~]`,
    String.raw`\r*\n|\r+|[\b]+|[^\P{Cc}\t]`,
  ].join('|'),
  'gu',
);
const CHANGES_SCREEN = /^\?(?:.*;)?(?:47|1047|1049)(?:;|$)/;
/** The controls and short escapes after which text no longer goes on in the same line. */
const BREAKS = new RegExp(String.raw`^(?:[\r\n\v\f\b]|${ESC}[8DEMc])`);
const MOST_BLANKS = 200;

/**
 * All the text in a program's output, as lines: one starts wherever the cursor goes to another row, or back.
 * Unlike frames of the screen, it does not depend on when anyone looked.
 */
export function drawnText(output: string): string {
  return textReader()(output)
    .split('\n')
    .map((line) => line.trimEnd())
    .join('\n');
}

/** The same for output that comes in parts, none of which ends within a sequence. Blanks at the end of a line stay. */
export function textReader(): (output: string) => string {
  const blanks = (count: number) => ' '.repeat(Math.min(Math.max(count, 0), MOST_BLANKS));
  /** The row that the cursor was last sent to, while it is still there. */
  let row: number | undefined;
  const lineBreak = (column = 1, to?: number) => {
    row = to;
    return `\n${blanks(column - 1)}`;
  };
  return (output) =>
    output.replace(CONTROL, (control, parameters: string | undefined, final: string | undefined) => {
      if (parameters === undefined || final === undefined) return BREAKS.test(control) ? lineBreak() : '';
      const [first = 1, second = 1] = parameters.split(';').map((each) => Number(each) || 1);
      if (final === 'C') return blanks(first);
      if (final === 'G') return first > 1 ? ' ' : lineBreak();
      if ('Hf'.includes(final)) return first === row && second > 1 ? ' ' : lineBreak(second, first);
      return 'ABDEFJdu'.includes(final) || CHANGES_SCREEN.test(parameters) ? lineBreak() : '';
    });
}
