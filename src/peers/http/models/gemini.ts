import { printValue } from '../../../base/values';
import { promptTokensOf, type Answering, type Api } from './api';
import type { Block } from './turns';

const PATH = /\/([^/:]+):(generateContent|streamGenerateContent)$/;

const STATUSES: Record<number, string> = {
  401: 'UNAUTHENTICATED',
  403: 'PERMISSION_DENIED',
  404: 'NOT_FOUND',
  429: 'RESOURCE_EXHAUSTED',
  503: 'UNAVAILABLE',
  504: 'DEADLINE_EXCEEDED',
  529: 'UNAVAILABLE',
};

/** Gemini's generateContent. */
export const gemini: Api = {
  path: PATH,

  askedIn(path, { alt }) {
    const [, model = '', verb] = PATH.exec(path) ?? [];
    if (verb === 'generateContent') return { model, form: 'whole' };
    return { model, form: alt === 'sse' ? 'events' : 'list' };
  },

  whole: (answering) => responseOf(answering, answering.turn.blocks, true),

  events(answering) {
    const { blocks, failure } = answering.turn;
    // Clients look for an error as bare JSON, and not as an event.
    if (failure) return [printValue(gemini.failure(failure))];
    const pieces = blocks.length > 0 ? blocks.map((block) => [block]) : [[]];
    return pieces.map((piece, index) => {
      const isLast = index === pieces.length - 1 && !answering.unfinished;
      return `data: ${printValue(responseOf(answering, piece, isLast))}\r\n\r\n`;
    });
  },

  failure: ({ status = 500, message }) => ({
    error: {
      code: status,
      message,
      status: STATUSES[status] ?? (status < 500 ? 'INVALID_ARGUMENT' : 'INTERNAL'),
    },
  }),
};

function responseOf({ turn, number, model }: Answering, blocks: readonly Block[], isLast: boolean): object {
  const usageMetadata = {
    promptTokenCount: promptTokensOf(turn),
    candidatesTokenCount: turn.outputTokens,
    totalTokenCount: promptTokensOf(turn) + turn.outputTokens,
    cachedContentTokenCount: turn.cacheReadTokens,
  };
  const content = { role: 'model', parts: blocks.map(partOf) };
  return {
    candidates: [{ content, finishReason: isLast ? 'STOP' : undefined, index: 0 }],
    usageMetadata: isLast ? usageMetadata : undefined,
    modelVersion: model,
    responseId: `response-${number}`,
  };
}

function partOf(block: Block): object {
  if (block.type === 'tool_call') return { functionCall: { name: block.name, args: block.input } };
  return { text: block.text, thought: block.type === 'thinking' || undefined };
}
