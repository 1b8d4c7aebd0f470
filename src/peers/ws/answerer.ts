import type { Message } from '../../model/message';
import { asLive, itemsOf, readEvent, type Answerer } from '../answerer';

const OF_HANDSHAKE = ['accept', 'refuse'];
const LATER = ['recv', 'close', 'reset'];

/** The handshake and each frame of the program are requests. An empty list accepts the first, and leaves a frame unanswered. */
export const wsAnswerer: Answerer = {
  isRequest: ({ event }) => event === 'open' || event === 'send',
  endings: ['refuse', 'close', 'reset'],
  read({ document, request, placeholders }) {
    const opens = request.event === 'open';
    const messages = itemsOf(document).map((item, index): Message<'ws'> => {
      const { event = 'status' in item.data ? 'refuse' : 'recv' } = item.data;
      const events = opens && index === 0 ? [...OF_HANDSHAKE, ...LATER] : LATER;
      const data = { ...item.data, ...(event === 'close' && { by: 'server' }) };
      return readEvent('ws', document, { ...item, data }, { event }, events);
    });
    const isAccepted = opens && ![...OF_HANDSHAKE, 'reset'].includes(messages[0]?.event ?? '');
    return asLive(isAccepted ? [{ kind: 'ws', event: 'accept' }, ...messages] : messages, placeholders);
  },
};
