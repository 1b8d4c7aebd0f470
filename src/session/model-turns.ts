import { findNodeAtLocation } from 'jsonc-parser';
import type { JSONPath } from 'jsonc-parser';
import * as v from 'valibot';
import { parseJson, placeAt } from './json';
import type { JsonDocument } from './json';
import { errorAt, failure, unless } from './source';
import type { Parsed, Problem, Source } from './source';
import * as is from './validate';
import { valueOfNode } from './values';
import type { Value } from './values';

/* A model transcript lists what a language model answered, turn by turn. */

export type Block =
  { type: 'text' | 'thinking'; text: string } | { type: 'tool_call'; name: string; input: Value };

export interface Turn {
  blocks: Block[];
  inputTokens: number;
  outputTokens: number;
}

const BLOCKS = {
  text: is.open({ text: is.text }),
  thinking: is.open({ thinking: is.text }),
  tool_call: is.open({ name: is.name, input: v.optional(is.open({})) }),
};
const blockType = is.open({ type: is.oneOf(['text', 'thinking', 'tool_call']) });
const fullTurn = is.open({
  response: is.list(v.unknown()),
  usage: v.nullish(is.open({ input_tokens: v.optional(is.integer), output_tokens: v.optional(is.integer) })),
});
const transcript = is.open({
  version: v.optional(v.literal(1, 'must be 1, the only version that Retake reads.')),
  turns: is.list(v.unknown()),
});

export function parseModelTurns(source: Source): Parsed<Turn[]> {
  const json = parseJson(source);
  if (!json.ok) return json;
  const document = json.value;
  const root = is.valueAt(document, []);
  const full = Array.isArray(root) ? undefined : is.validate(document, [], transcript, root);
  if (full?.ok === false) return full;
  const [base, items] = full ? [['turns'], full.value.turns] : [[], root as unknown[]];
  if (items.length === 0)
    return failure(errorAt(placeAt(document, base), 'the transcript has no turn. Add one.'));

  const problems: Problem[] = [];
  const check: Check = (path, schema, value) => {
    const checked = is.validate(document, path, schema, value);
    if (!checked.ok) problems.push(...checked.problems);
    return checked.ok ? checked.value : undefined;
  };
  const turns = items.map((item, index): Turn => {
    const path = [...base, index];
    const blocksAt = (at: JSONPath, list: unknown[]) =>
      list.flatMap((block, position) => readBlock(document, [...at, position], block, check));
    const none = { inputTokens: 0, outputTokens: 0 };
    if (Array.isArray(item)) return { ...none, blocks: blocksAt(path, item) };
    if (is.isRecord(item) && 'type' in item)
      return { ...none, blocks: readBlock(document, path, item, check) };
    const { response = [], usage } = check(path, fullTurn, item) ?? {};
    return {
      blocks: blocksAt([...path, 'response'], response),
      inputTokens: usage?.input_tokens ?? 0,
      outputTokens: usage?.output_tokens ?? 0,
    };
  });
  return unless(problems, turns);
}

type Check = <T>(
  path: JSONPath,
  schema: v.GenericSchema<Record<string, unknown>, T>,
  value: unknown,
) => T | undefined;

function readBlock(document: JsonDocument, path: JSONPath, block: unknown, check: Check): Block[] {
  const type = check(path, blockType, block)?.type;
  if (type === 'text') return [{ type, text: check(path, BLOCKS.text, block)?.text ?? '' }];
  if (type === 'thinking') return [{ type, text: check(path, BLOCKS.thinking, block)?.thinking ?? '' }];
  if (type === undefined) return [];
  const node = findNodeAtLocation(document.tree, [...path, 'input']);
  const input = node ? valueOfNode(document.source.text, node) : new Map<string, Value>();
  return [{ type, name: check(path, BLOCKS.tool_call, block)?.name ?? '', input }];
}
