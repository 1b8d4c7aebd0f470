import type { Node } from 'jsonc-parser';
import { unlessThrown } from '../base/unless-thrown';
import { Numeral, Verbatim, type Value } from '../base/values';
import { parseJson, rawText } from './document';

type Tree<Scalar> = Scalar | Tree<Scalar>[] | Map<string, Tree<Scalar>>;

export function valueOfNode(text: string, node: Node): Value {
  return convert(node, (each) =>
    each.type === 'number' ? new Numeral(rawText(text, each)) : (each.value as Value),
  );
}

/** To be printed elsewhere, with the spelling that each string and number has here. */
export function verbatimOfNode(text: string, node: Node): Tree<Verbatim> {
  return convert(node, (each) => new Verbatim(rawText(text, each)));
}

function convert<Scalar>(node: Node, scalar: (node: Node) => Scalar): Tree<Scalar> {
  const { type, children } = node;
  if (!children) return scalar(node);
  if (type === 'array') return children.map((child) => convert(child, scalar));
  return new Map(
    children.map(({ children: [key = node, value = node] = [] }) => [
      key.value as string,
      convert(value, scalar),
    ]),
  );
}

export function parseValue(text: string): Value | undefined {
  const tree = parseStrictly(text);
  return tree && valueOfNode(text, tree);
}

/** Undefined for anything but strict JSON with no repeated key. */
export function parseStrictly(text: string): Node | undefined {
  // The parser below takes more kinds of white space than JSON has.
  if (!isPlainJson(text)) return undefined;
  const json = parseJson({ path: '', text, bom: false }, { disallowComments: true });
  return json.ok ? json.value.tree : undefined;
}

export function isPlainJson(text: string): boolean {
  return unlessThrown((): unknown => JSON.parse(text)) !== undefined;
}
