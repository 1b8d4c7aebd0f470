import { printValue } from '../../../base/values';
import { promptTokensOf, type Answering, type Api } from './api';

const ERROR_TYPES: Record<number, string> = { 401: 'authentication_error', 429: 'rate_limit_error' };

/** The Chat Completions API. Thinking goes in `reasoning_content`, as compatible servers have it. */
export const openai: Api = {
  path: /\/chat\/completions$/,

  whole(answering) {
    const { message, finish_reason, usage } = partsOf(answering);
    return {
      ...headOf(answering, 'chat.completion'),
      choices: [{ index: 0, message, finish_reason }],
      usage,
    };
  },

  events(answering) {
    const { turn, includeUsage } = answering;
    if (turn.failure) return [`data: ${printValue(openai.failure(turn.failure))}\n\n`];
    const { message, finish_reason, usage } = partsOf(answering);
    const { role, reasoning_content, content, tool_calls = [] } = message;
    const head = { ...headOf(answering, 'chat.completion.chunk'), usage: includeUsage ? null : undefined };
    const deltas = [
      { role, content: '' },
      ...(reasoning_content ? [{ reasoning_content }] : []),
      ...(content ? [{ content }] : []),
      ...tool_calls.map((call, index) => ({ tool_calls: [{ index, ...call }] })),
    ];
    const chunks = deltas.map((delta) => ({ ...head, choices: [{ index: 0, delta, finish_reason: null }] }));
    const last = [
      { ...head, choices: [{ index: 0, delta: {}, finish_reason }], usage: includeUsage ? null : usage },
      ...(includeUsage ? [{ ...head, choices: [], usage }] : []),
    ];
    const ending = answering.unfinished ? [] : [...last.map((chunk) => printValue(chunk)), '[DONE]'];
    return [...chunks.map((chunk) => printValue(chunk)), ...ending].map((data) => `data: ${data}\n\n`);
  },

  failure: ({ status = 500, message }) => ({
    error: {
      message,
      type: ERROR_TYPES[status] ?? (status < 500 ? 'invalid_request_error' : 'server_error'),
      param: null,
      code: null,
    },
  }),
};

function headOf({ number, model }: Answering, object: string): object {
  return { id: `chatcmpl-${number}`, object, created: 0, model };
}

function partsOf({ turn, number }: Answering) {
  const { blocks, outputTokens, cacheReadTokens } = turn;
  const inputTokens = promptTokensOf(turn);
  const textOf = (type: string) =>
    blocks.map((block) => (block.type === type && 'text' in block ? block.text : '')).join('');
  const calls = blocks.flatMap((block, index) =>
    block.type === 'tool_call'
      ? {
          id: `call_${number}_${index}`,
          type: 'function',
          function: { name: block.name, arguments: printValue(block.input) },
        }
      : [],
  );
  return {
    message: {
      role: 'assistant',
      reasoning_content: textOf('thinking') || undefined,
      content: textOf('text') || null,
      tool_calls: calls.length > 0 ? calls : undefined,
    },
    finish_reason: calls.length > 0 ? 'tool_calls' : 'stop',
    usage: {
      prompt_tokens: inputTokens,
      completion_tokens: outputTokens,
      total_tokens: inputTokens + outputTokens,
      prompt_tokens_details: cacheReadTokens === undefined ? undefined : { cached_tokens: cacheReadTokens },
    },
  };
}
