import { asLive, itemsOf, readEvent, type Answerer } from '../answerer';

const EVENTS = ['stdout', 'stderr', 'exit'];

/** A call is one request. A signal ends a child that still waits for its answer. */
export const answerer: Answerer = {
  isRequest: ({ event }) => event === 'call',
  endings: ['exit'],
  react: (message) =>
    message.kind === 'exec' && message.event === 'signal' ? [{ ...message, event: 'exit' }] : [],
  read({ document, placeholders }) {
    const messages = itemsOf(document).map((item) => {
      const event = 'code' in item.data || 'signal' in item.data ? 'exit' : 'stdout';
      const message = readEvent('exec', document, item, { event }, EVENTS);
      if (message.event === 'exit' && ['json', 'text', 'lines', 'base64'].some((key) => key in item.data))
        throw new Error('an exit has no content. Give a list, such as [{"text": "no"}, {"code": 1}].');
      return message;
    });
    const ends = messages.some(({ event }) => event === 'exit');
    return asLive(ends ? messages : [...messages, { kind: 'exec', event: 'exit', code: 0 }], placeholders);
  },
};
