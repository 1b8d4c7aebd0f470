import { printValue } from '../../../base/values';
import { namedEvent, type Answering, type Api } from './api';
import type { Block } from './turns';

const ERROR_TYPES: Record<number, string> = {
  401: 'authentication_error',
  403: 'permission_error',
  404: 'not_found_error',
  429: 'rate_limit_error',
  529: 'overloaded_error',
};

/** The Messages API. */
export const anthropic: Api = {
  path: /\/messages$/,

  whole: (answering) => ({
    ...headOf(answering),
    content: answering.turn.blocks.map(
      (block, index) => contentOf(block, `${answering.number}_${index}`).whole,
    ),
    stop_reason: stopReason(answering),
  }),

  events(answering) {
    const { turn, number } = answering;
    if (turn.failure) return [`event: error\ndata: ${printValue(anthropic.failure(turn.failure))}\n\n`];
    const events = [
      { type: 'message_start', message: headOf(answering) },
      ...turn.blocks.flatMap((block, index) => {
        const { start, deltas } = contentOf(block, `${number}_${index}`);
        return [
          { type: 'content_block_start', index, content_block: start },
          ...deltas.map((delta) => ({ type: 'content_block_delta', index, delta })),
          { type: 'content_block_stop', index },
        ];
      }),
    ];
    const ending = [
      {
        type: 'message_delta',
        delta: { stop_reason: stopReason(answering), stop_sequence: null },
        usage: { output_tokens: turn.outputTokens },
      },
      { type: 'message_stop' },
    ];
    return [...events, ...(answering.unfinished ? [] : ending)].map(namedEvent);
  },

  failure: ({ status = 500, message }) => ({
    type: 'error',
    error: { type: ERROR_TYPES[status] ?? (status < 500 ? 'invalid_request_error' : 'api_error'), message },
  }),
};

function headOf({ turn, number, model }: Answering): object {
  const usage = {
    input_tokens: turn.inputTokens,
    cache_creation_input_tokens: turn.cacheWriteTokens,
    cache_read_input_tokens: turn.cacheReadTokens,
    output_tokens: turn.outputTokens,
  };
  const ending = { stop_reason: null, stop_sequence: null };
  return { id: `msg_${number}`, type: 'message', role: 'assistant', model, content: [], ...ending, usage };
}

function stopReason({ turn }: Answering): string {
  return turn.blocks.some(({ type }) => type === 'tool_call') ? 'tool_use' : 'end_turn';
}

function contentOf(block: Block, id: string): { whole: object; start: object; deltas: object[] } {
  if (block.type === 'tool_call') {
    const start = { type: 'tool_use', id: `toolu_${id}`, name: block.name, input: {} };
    const deltas = [{ type: 'input_json_delta', partial_json: printValue(block.input) }];
    return { whole: { ...start, input: block.input }, start, deltas };
  }
  const { type, text } = block;
  const deltas = [{ type: `${type}_delta`, [type]: text }];
  if (type === 'text') return { whole: { type, text }, start: { type, text: '' }, deltas };
  // A client sends thinking back only if it is signed.
  const signature = 'imported';
  return {
    whole: { type, thinking: text, signature },
    start: { type, thinking: '', signature: '' },
    deltas: [...deltas, { type: 'signature_delta', signature }],
  };
}
