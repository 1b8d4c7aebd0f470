import { headerOf, mapHeaders, type Message } from '../../model/message';
import type { Rewriting } from '../links/rewriter';
import { validChecksums } from './checksums';
import { isEncoded, isText, requestBody } from './codings';

type WebMessage = Message<'http' | 'ws'>;

/** Content of an `unknown` kind is judged by its first bytes. */
type ContentKind = 'text' | 'unknown' | 'binary' | 'part';

/** No control character, and no start that a format with lengths in it, such as protobuf, would have. */
// eslint-disable-next-line no-control-regex
const isReadable = (text: string) => /^[\w#{[<-]/.test(text) && !/[\0-\x08\x0e-\x1a\x1c-\x1f]/.test(text);

export function rewriter(
  rewriting: Rewriting,
  onward: (message: Message) => void,
): (message: Message) => void {
  const { mayHold, inText, inHeader, startOfOpen, onKept, checksums } = rewriting;
  /** Of the HTTP body so far. */
  let body: { kind: ContentKind; held: string } = { kind: 'text', held: '' };

  // Addresses are ASCII, and Latin-1 keeps every other byte as it is.
  const bytesOf = (text: string) => Buffer.from(text, 'latin1');

  function inContent(message: WebMessage, content: Buffer): Buffer {
    const text = body.held + content.toString('latin1');
    if (body.kind === 'unknown' && text !== '') body.kind = isReadable(text) ? 'text' : 'binary';
    if (body.kind !== 'text') {
      if (mayHold(text) && inText(text) !== text)
        onKept(body.kind === 'part' ? 'a partial response' : 'binary content', text);
      return content;
    }
    const end = (message.kind === 'http' && message.open ? startOfOpen?.(text) : undefined) ?? text.length;
    const [wasHeld, ready] = [body.held !== '', text.slice(0, end)];
    body.held = text.slice(end);
    const changed = mayHold(ready) ? inText(ready) : ready;
    return !wasHeld && changed === text ? content : bytesOf(changed);
  }

  return (received) => {
    const given = received as WebMessage;
    const pass = (rewritten: WebMessage) => {
      if (rewritten.kind === 'http' && given.kind === 'http') {
        const isChanged = rewritten.bytes !== given.bytes;
        if (checksums === 'format-1')
          rewritten.checksums ??= isChanged ? validChecksums(given.headers, given.bytes) : [];
        else if (checksums && isChanged)
          rewritten.checksums = validChecksums(given.headers, requestBody(given));
      }
      onward(rewritten);
    };
    const message = { ...given };
    if (message.headers) message.headers = mapHeaders(message.headers, inHeader);
    if (message.kind === 'ws' && message.reason) {
      // The reason of a close has a limit, and no client follows it by itself.
      const reason = inText(message.reason);
      if (Buffer.byteLength(reason) <= 123) message.reason = reason;
    }
    if (message.kind === 'http' && message.trailers)
      message.trailers = mapHeaders(message.trailers, inHeader);
    if (message.event === 'cut' || message.event === 'reset') {
      if (body.held !== '')
        pass({ kind: 'http', event: 'chunk', open: true, bytes: bytesOf(inText(body.held)) });
      pass(message);
      return;
    }
    if (message.event !== 'chunk') body = { kind: kindOf(message), held: '' };
    if (message.bytes || body.held !== '')
      message.bytes = inContent(message, message.bytes ?? Buffer.alloc(0));
    pass(message);
  };
}

function kindOf(message: WebMessage): ContentKind {
  if (message.kind === 'ws') return message.binary ? 'unknown' : 'text';
  // A range counts bytes.
  if (message.status === 206 || headerOf(message.headers, 'content-range') !== undefined) return 'part';
  if (isEncoded(message)) return 'binary';
  return isText(message.headers) ? 'text' : 'unknown';
}
