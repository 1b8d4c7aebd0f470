import type { Message } from '../model/message';
import type { Placeholders } from '../project/placeholders';
import { isSent } from '../secrets/credentials';
import { protocolOf } from './protocols';

/** A message from the wire as a fixture stores it. Its credentials must have been redacted. */
export function storedMessage(live: Message, placeholders: Placeholders): Message {
  const restore = (text: string) => placeholders.restore(text, isSent(live) ? 'request' : 'elsewhere');
  return protocolOf(live.kind).store(live, restore);
}
