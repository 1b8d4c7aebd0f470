import type { Node } from 'jsonc-parser';
import { Numeral } from '../base/values';
import type { Value } from '../base/values';
import { parseJson, rawText } from './document';

export function valueOfNode(text: string, node: Node): Value {
  const children = node.children ?? [];
  if (node.type === 'array') return children.map((child) => valueOfNode(text, child));
  if (node.type === 'number') return new Numeral(rawText(text, node));
  if (node.type !== 'object') return node.value as Value;
  return new Map(
    children.map(({ children: [key = node, value = node] = [] }) => [
      key.value as string,
      valueOfNode(text, value),
    ]),
  );
}

/** Undefined for anything but strict JSON with no repeated key. */
export function parseValue(text: string): Value | undefined {
  try {
    // The parser below takes more kinds of white space than JSON has.
    JSON.parse(text);
  } catch {
    return undefined;
  }
  const json = parseJson({ path: '', text, bom: false }, { disallowComments: true });
  return json.ok ? valueOfNode(text, json.value.tree) : undefined;
}
