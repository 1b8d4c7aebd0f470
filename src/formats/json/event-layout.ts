import type { Edit, Node } from 'jsonc-parser';
import { entriesOf } from '../../base/values';
import { rawText } from '../../json/document';
import {
  enclose,
  fits,
  isContainer,
  labelOf,
  printFitted,
  printFlat,
  printSpread,
  WIDTH,
  type Fitting,
} from '../../json/fit';
import { indentBefore, indentLike, print, type Layout } from '../../json/layout';
import { parseStrictly, verbatimOfNode } from '../../json/parse-value';
import { applyEdits, replaceNode } from '../../json/splice';
import type { Fixture } from '../../model/fixture';
import { formatOf } from '../../model/schema';

/** For an event's data on its first line. It is fixed, so that no layout depends on the digits of a time. */
const DATA_WIDTH = 80;
/** A longer event has its lines spread before and after any edit, and is dear to print again. */
const LONGEST_PRINTED_AGAIN = 100_000;

export function fittingOf({ eol, step }: Pick<Layout, 'eol' | 'step'>): Fitting {
  return { eol, step, isListed: (key, { length }) => (key === 'lines' ? length > 1 : key === 'sse') };
}

/** As format 2 is recorded: on one line if it is short, and else with only its data on further lines. */
export function printEvent(fitting: Fitting, event: object, margin: string): string {
  const members = entriesOf(event).map(
    ([key, value]) =>
      labelOf(key) +
      (key === 'data' && isContainer(value) ? printData(fitting, value, margin) : printFlat(value)),
  );
  return `{${members.join(', ')}}`;
}

function printData(fitting: Fitting, data: object, margin: string): string {
  if (Array.isArray(data) || fits(fitting, 'data', data, DATA_WIDTH)) return printFlat(data);
  const members = entriesOf(data);
  const [key = '', last] = members.at(-1) ?? [];
  const head = new Map(members.slice(0, -1));
  if (Array.isArray(last) && fits(fitting, 'data', head, DATA_WIDTH - key.length)) {
    const start = [...head].map(([name, value]) => `${labelOf(name)}${printFlat(value)}, `).join('');
    return `{${start}${labelOf(key)}${printSpread(fitting, key, last, margin)}}`;
  }

  // Plain values share a line, as a request's method and path do.
  const inner = margin + fitting.step;
  const lines: string[] = [];
  let shared: string | undefined;
  for (const [name, value] of members) {
    const printed = printFitted(fitting, name, value, inner);
    const joined = shared === undefined || isContainer(value) ? undefined : `${shared}, ${printed}`;
    if (joined !== undefined && inner.length + joined.length <= WIDTH) lines[lines.length - 1] = joined;
    else lines.push(printed);
    shared = isContainer(value) ? undefined : lines.at(-1);
  }
  return enclose(fitting, '{}', lines, margin);
}

/** A new event, written as the fixture's event `neighbour` is. */
export function printEventLike(layout: Layout, fixture: Fixture, neighbour: Node, event: object): string {
  const margin = compactMargin(layout, fixture, neighbour);
  return margin === undefined
    ? print(layout, event, indentLike(layout.text, neighbour))
    : printEvent(fittingOf(layout), event, margin);
}

/**
 * `edits`, which are within the event `node`, such that an event in the recorder's layout stays in it. So one line of
 * output that becomes many gets a line for each. Any other layout is the user's.
 */
export function keepingLayout(
  layout: Layout,
  fixture: Fixture,
  node: Node | undefined,
  edits: Edit[],
): Edit[] {
  const margin = node && compactMargin(layout, fixture, node);
  if (!node || margin === undefined || edits.length === 0 || node.length > LONGEST_PRINTED_AGAIN)
    return edits;
  const printAgain = (text: string) => {
    const tree = parseStrictly(text);
    return tree && printEvent(fittingOf(layout), verbatimOfNode(text, tree), margin);
  };
  const before = rawText(layout.text, node);
  const own = edits.map((edit) => ({ ...edit, offset: edit.offset - node.offset }));
  const after = printAgain(before) === before ? printAgain(applyEdits(before, own)) : undefined;
  return after === undefined ? edits : [replaceNode(node, after)];
}

/** The indentation of an event that starts as the recorder starts one. */
function compactMargin({ text, space }: Layout, { metadata }: Fixture, { offset }: Node): string | undefined {
  const isCompact = formatOf(metadata) >= 2 && space !== '' && text.startsWith('{"', offset);
  return isCompact ? indentBefore(text, offset) : undefined;
}
