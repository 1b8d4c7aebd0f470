import { findNodeAtLocation, type JSONPath } from 'jsonc-parser';
import * as v from 'valibot';
import * as is from '../../../base/checks';
import { errorAt, failure, unless, type Parsed, type Problem, type Source } from '../../../base/source';
import type { Value } from '../../../base/values';
import { parseJson, placeAt, rawText, type JsonDocument } from '../../../json/document';
import { valueOfNode } from '../../../json/parse-value';
import { validate, valueAt } from '../../../json/validate';
import { headerName, headerValue } from '../../../model/traffic-schema';

/* A model transcript lists what a language model answered, turn by turn. */

export type Block =
  { type: 'text' | 'thinking'; text: string } | { type: 'tool_call'; name: string; input: Value };

/** What a server says in place of an answer. Without a status it is said inside a stream. */
export interface Failure {
  status?: number;
  message: string;
  headers?: Record<string, string>;
}

export interface Turn {
  blocks: Block[];
  failure?: Failure;
  /** Apart from those of the cache. */
  inputTokens: number;
  outputTokens: number;
  cacheReadTokens?: number;
  cacheWriteTokens?: number;
}

/** `json` is the turn as it was written. */
export type WrittenTurn = Turn & { json: string };

const STATUS = 'must be from 200 to 999, such as 429.';
const BLOCKS = {
  text: is.open({ text: is.text }),
  thinking: is.open({ thinking: is.text }),
  tool_call: is.open({ name: is.name, input: v.optional(is.open({})) }),
};
const blockType = is.open({ type: is.oneOf(['text', 'thinking', 'tool_call']) });
/** Each of these is a whole turn. */
const ALONE = {
  stream_text: is.open({ chunks: is.list(is.text) }),
  error: is.open({ message: is.text }),
  http_error: is.open({
    status: v.pipe(is.integer, v.minValue(200, STATUS), v.maxValue(999, STATUS)),
    message: v.optional(is.text),
    headers: v.optional(is.map(headerName, headerValue)),
    bypassSdkRetry: v.optional(is.flag),
  }),
};
const count = v.optional(is.integer);
const fullTurn = is.open({
  response: v.unknown(),
  usage: v.nullish(
    is.open({
      input_tokens: count,
      output_tokens: count,
      cache_read_tokens: count,
      cache_write_tokens: count,
    }),
  ),
});
const transcript = is.open({
  version: v.optional(v.literal(1, 'must be 1, the only version that Retake reads.')),
  turns: is.list(v.unknown()),
});

export function parseModelTurns(source: Source): Parsed<WrittenTurn[]> {
  const json = parseJson(source);
  if (!json.ok) return json;
  const document = json.value;
  const root = valueAt(document, []);
  const full = Array.isArray(root) ? undefined : validate(document, [], transcript, root);
  if (full?.ok === false) return full;
  const [base, items] = full ? [['turns'], full.value.turns] : [[], root as unknown[]];
  if (items.length === 0)
    return failure(errorAt(placeAt(document, base), 'the transcript has no turn. Add one.'));

  const turns = items.map((item, index) => readTurn(document, [...base, index], item));
  return unless(
    turns.flatMap((turn) => (turn.ok ? [] : turn.problems)),
    turns.flatMap((turn) => (turn.ok ? turn.value : [])),
  );
}

/** `item` stands at `path`, and is a whole turn, a list of blocks, or a block. */
export function readTurn(document: JsonDocument, path: JSONPath, item: unknown): Parsed<WrittenTurn> {
  const problems: Problem[] = [];
  const check: Check = (at, schema, value) => {
    const checked = validate(document, at, schema, value);
    if (!checked.ok) problems.push(...checked.problems);
    return checked.ok ? checked.value : undefined;
  };
  const isBare = Array.isArray(item) || (is.isRecord(item) && 'type' in item);
  const { response = [], usage } = isBare ? { response: item } : (check(path, fullTurn, item) ?? {});
  const node = findNodeAtLocation(document.tree, path);
  const turn = {
    ...readResponse(document, isBare ? path : [...path, 'response'], response, check),
    json: node ? rawText(document.source.text, node) : '',
    inputTokens: usage?.input_tokens ?? 0,
    outputTokens: usage?.output_tokens ?? 0,
    cacheReadTokens: usage?.cache_read_tokens,
    cacheWriteTokens: usage?.cache_write_tokens,
  };
  return unless(problems, turn);
}

type Check = <T>(
  path: JSONPath,
  schema: v.GenericSchema<Record<string, unknown>, T>,
  value: unknown,
) => T | undefined;

/** A list of blocks, or one alone. */
function readResponse(
  document: JsonDocument,
  at: JSONPath,
  response: unknown,
  check: Check,
): Pick<Turn, 'blocks' | 'failure'> {
  if (Array.isArray(response) && response.length !== 1)
    return { blocks: response.flatMap((block, index) => readBlock(document, [...at, index], block, check)) };
  const [path, block]: [JSONPath, unknown] = Array.isArray(response)
    ? [[...at, 0], response[0] as unknown]
    : [at, response];
  switch (is.isRecord(block) ? block.type : undefined) {
    case 'stream_text':
      return {
        blocks: [{ type: 'text', text: check(path, ALONE.stream_text, block)?.chunks.join('') ?? '' }],
      };
    case 'error':
      return { blocks: [], failure: { message: check(path, ALONE.error, block)?.message ?? '' } };
    case 'http_error': {
      const {
        status,
        message = 'error',
        headers,
        bypassSdkRetry = true,
      } = check(path, ALONE.http_error, block) ?? {};
      // The format's own tool tells an SDK not to retry, so that one turn is one failure for the program.
      return {
        blocks: [],
        failure: {
          status,
          message,
          headers: { ...(bypassSdkRetry && { 'x-should-retry': 'false' }), ...headers },
        },
      };
    }
    default:
      return { blocks: readBlock(document, path, block, check) };
  }
}

function readBlock(document: JsonDocument, path: JSONPath, block: unknown, check: Check): Block[] {
  const type = check(path, blockType, block)?.type;
  if (type === 'text') return [{ type, text: check(path, BLOCKS.text, block)?.text ?? '' }];
  if (type === 'thinking') return [{ type, text: check(path, BLOCKS.thinking, block)?.thinking ?? '' }];
  if (type === undefined) return [];
  const node = findNodeAtLocation(document.tree, [...path, 'input']);
  const input = node ? valueOfNode(document.source.text, node) : new Map<string, Value>();
  return [{ type, name: check(path, BLOCKS.tool_call, block)?.name ?? '', input }];
}
