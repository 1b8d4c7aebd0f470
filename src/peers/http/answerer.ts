import { valueAt } from '../../json/validate';
import { headerOf, type Message } from '../../model/message';
import {
  ANSWER,
  asLive,
  itemsOf,
  orThrow,
  readEvent,
  type Answerer,
  type GivenAnswer,
  type Item,
} from '../answerer';
import { apiFor, MODEL_PATHS, responseTo } from './models/response';
import { readTurn, type Turn } from './models/turns';

type HttpMessage = Message<'http'>;

const BREAKS = ['cut', 'reset'];
const NO_TOKENS = { inputTokens: 0, outputTokens: 0 };

export const httpAnswerer: Answerer = {
  isRequest: () => true,
  endings: BREAKS,
  read(answer) {
    const items = itemsOf(answer.document);
    if (items.length === 0) throw new Error('it is an empty list. Put a response or a block in it.');
    const [first] = items.map(({ data }) => data);
    const isOfModel =
      items.some(({ data }) => 'type' in data || 'response' in data) ||
      (first?.event === 'cut' && apiFor(answer.request) !== undefined);
    const messages = isOfModel ? fromTurn(answer, items) : fromEvents(answer, items);
    // A break carries no content, and a body that one follows stays open.
    return asLive(messages, answer.placeholders).map((message) =>
      BREAKS.includes(message.event) ? ({ kind: 'http', event: message.event } as HttpMessage) : message,
    );
  },
};

function fromEvents({ document }: GivenAnswer, items: readonly Item[]): HttpMessage[] {
  return items.map((item, index) => {
    if (index > 0) return readEvent('http', document, item, { event: 'chunk' }, ['chunk', ...BREAKS]);
    const defaults = { event: 'response', status: 200 };
    const response = readEvent('http', document, item, defaults, ['response', ...BREAKS]);
    const { headers, json, sse, open } = response;
    const type = sse ? 'text/event-stream' : json === undefined ? undefined : 'application/json';
    return {
      ...response,
      // It is to be framed in a replay as it is now, when its pieces have been joined.
      ...((sse ?? open ?? items.length > 1) && { chunked: true }),
      ...(type &&
        headerOf(headers, 'content-type') === undefined && { headers: { 'content-type': type, ...headers } }),
    };
  });
}

/** Blocks, which a break may follow. */
function fromTurn({ document, request, number }: GivenAnswer, items: readonly Item[]): HttpMessage[] {
  const last = items.at(-1);
  const breaks = last && 'event' in last.data ? [readEvent('http', document, last, {}, BREAKS)] : [];
  const blocks = items.slice(0, -1).map(({ data }) => data);
  const turn: Turn =
    breaks.length > 0 && blocks.length === 0
      ? { blocks: [], ...NO_TOKENS }
      : orThrow(readTurn(document, [ANSWER], breaks.length > 0 ? blocks : valueAt(document, [ANSWER])));
  const [api, { failure }] = [apiFor(request), turn];
  const head = { kind: 'http', event: 'response' } as const;
  if (api) return [{ ...head, ...responseTo(request, api, turn, number, breaks.length > 0) }, ...breaks];
  if (failure?.status !== undefined)
    return [{ ...head, status: failure.status, headers: failure.headers, text: failure.message }, ...breaks];
  throw new Error(
    `model blocks answer only a POST to ${MODEL_PATHS}. Give this request a response, such as {"status": 404}.`,
  );
}
