import { printValue } from '../../../base/values';
import { namedEvent, promptTokensOf, type Answering, type Api } from './api';
import { openai } from './openai';
import type { Block } from './turns';

interface Item {
  id: string;
  start: object;
  whole: object;
  /** Between the two: each event's type, without "response.", and its own fields. */
  steps: [string, object][];
}

/** The Responses API. Thinking is the summary of a reasoning item. */
export const openaiResponses: Api = {
  path: /\/responses$/,

  whole(answering) {
    const { turn } = answering;
    const usage = {
      input_tokens: promptTokensOf(turn),
      input_tokens_details: { cached_tokens: turn.cacheReadTokens ?? 0 },
      output_tokens: turn.outputTokens,
      output_tokens_details: { reasoning_tokens: 0 },
      total_tokens: promptTokensOf(turn) + turn.outputTokens,
    };
    return {
      ...headOf(answering),
      status: 'completed',
      output: itemsOf(answering).map(({ whole }) => whole),
      usage,
    };
  },

  events(answering) {
    const { failure } = answering.turn;
    const start = { type: 'response.created', response: headOf(answering) };
    const items = itemsOf(answering).flatMap(({ id, start: item, whole, steps }, output_index) => [
      { type: 'response.output_item.added', output_index, item },
      ...steps.map(([type, fields]) => ({ type: `response.${type}`, item_id: id, output_index, ...fields })),
      { type: 'response.output_item.done', output_index, item: whole },
    ]);
    // Some clients read an error's fields from the event itself, and others from its "error".
    const ending = failure
      ? {
          type: 'error',
          code: 'server_error',
          message: failure.message,
          param: null,
          ...openai.failure(failure),
        }
      : { type: 'response.completed', response: openaiResponses.whole(answering) };
    return [
      start,
      { ...start, type: 'response.in_progress' },
      ...items,
      ...(answering.unfinished ? [] : [ending]),
    ]
      .map((event, sequence_number) => ({ ...event, sequence_number }))
      .map(namedEvent);
  },

  failure: (failure) => openai.failure(failure),
};

function headOf({ number, model }: Answering): object {
  const state = { status: 'in_progress', error: null, incomplete_details: null, output: [], usage: null };
  return { id: `resp_${number}`, object: 'response', created_at: 0, model, ...state };
}

function itemsOf({ turn, number }: Answering): Item[] {
  return turn.blocks.map((block, index) => itemOf(block, `${number}_${index}`));
}

function itemOf(block: Block, suffix: string): Item {
  if (block.type === 'tool_call') {
    const [{ name }, input] = [block, printValue(block.input)];
    const head = { id: `fc_${suffix}`, type: 'function_call', call_id: `call_${suffix}`, name };
    return {
      id: head.id,
      start: { ...head, status: 'in_progress', arguments: '' },
      whole: { ...head, status: 'completed', arguments: input },
      steps: [
        ['function_call_arguments.delta', { delta: input }],
        ['function_call_arguments.done', { name, arguments: input }],
      ],
    };
  }
  const { text } = block;
  if (block.type === 'thinking') {
    const [head, part] = [
      { id: `rs_${suffix}`, type: 'reasoning' },
      { type: 'summary_text', text },
    ];
    return {
      id: head.id,
      start: { ...head, summary: [] },
      whole: { ...head, summary: [part] },
      steps: [
        ['reasoning_summary_part.added', { summary_index: 0, part: { ...part, text: '' } }],
        ['reasoning_summary_text.delta', { summary_index: 0, delta: text }],
        ['reasoning_summary_text.done', { summary_index: 0, text }],
        ['reasoning_summary_part.done', { summary_index: 0, part }],
      ],
    };
  }
  const head = { id: `msg_${suffix}`, type: 'message', role: 'assistant' };
  const part = { type: 'output_text', text, annotations: [] };
  return {
    id: head.id,
    start: { ...head, status: 'in_progress', content: [] },
    whole: { ...head, status: 'completed', content: [part] },
    steps: [
      ['content_part.added', { content_index: 0, part: { ...part, text: '' } }],
      ['output_text.delta', { content_index: 0, delta: text, logprobs: [] }],
      ['output_text.done', { content_index: 0, text, logprobs: [] }],
      ['content_part.done', { content_index: 0, part }],
    ],
  };
}
