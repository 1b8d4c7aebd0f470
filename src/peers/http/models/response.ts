import { isRecord } from '../../../base/checks';
import { printValue } from '../../../base/values';
import type { Request } from '../../../model/replies';
import { anthropic } from './anthropic';
import type { Api } from './api';
import { gemini } from './gemini';
import { openai } from './openai';
import { openaiResponses } from './openai-responses';
import type { Turn } from './turns';

const APIS = [anthropic, openai, openaiResponses, gemini];

/** For a message. */
export const MODEL_PATHS =
  '…/messages, …/chat/completions, …/responses, …:generateContent and …:streamGenerateContent';

type Asked = Pick<Request, 'method' | 'path' | 'query' | 'json'>;

export interface ModelResponse {
  status: number;
  headers: Record<string, string>;
  chunked: true | undefined;
  text: string;
}

export function apiFor({ method, path = '' }: Asked): Api | undefined {
  return APIS.find((api) => method === 'POST' && api.path.test(path));
}

/** A turn in the form that was asked for. An `unfinished` stream lacks its closing events, and any other body its second half. */
export function responseTo(
  { path = '', query = {}, json }: Asked,
  api: Api,
  turn: Turn,
  number: number,
  unfinished = false,
): ModelResponse {
  const { model: named, stream, stream_options: options } = isRecord(json) ? json : {};
  const { model, form } = api.askedIn?.(path, query) ?? {
    model: typeof named === 'string' ? named : '',
    form: stream === true ? 'events' : 'whole',
  };
  const includeUsage = isRecord(options) && options.include_usage === true;
  const answering = { turn, number, model, includeUsage, unfinished };
  const { failure } = turn;
  const headersFor = (type: string) => ({
    ...(!Object.keys(failure?.headers ?? {}).some((name) => /^content-type$/i.test(name)) && {
      'content-type': type,
    }),
    ...failure?.headers,
  });
  if (form === 'events' && failure?.status === undefined)
    return {
      status: 200,
      headers: headersFor('text/event-stream'),
      chunked: true,
      text: api.events(answering).join(''),
    };

  const whole = failure ? api.failure(failure) : api.whole(answering);
  const characters = Array.from(printValue(form === 'list' ? [whole] : whole));
  return {
    status: failure ? (failure.status ?? 500) : 200,
    headers: headersFor('application/json'),
    chunked: unfinished || undefined,
    text: characters.slice(0, unfinished ? characters.length >> 1 : undefined).join(''),
  };
}
