import { mapHeaders, type Message } from '../../model/message';
import type { Rewriting } from '../links/rewriter';
import { mapTexts } from './texts';

export function rewriter({ mayHold, inText, inHeader }: Rewriting, pass: (message: Message) => void) {
  return (received: Message): void => {
    const message = received as Message<'grpc'>;
    const { headers, trailers, bytes, base64 } = message;
    const rewritten = mapHeaders(headers, inHeader);
    const whole = { ...message, headers: rewritten, base64: bytes?.toString('base64') };
    const { base64: content, ...mapped } = mapTexts(whole, inText, mayHold);
    pass({
      ...mapped,
      headers: rewritten,
      trailers: mapHeaders(trailers, inHeader),
      base64,
      bytes: content === undefined ? undefined : Buffer.from(content, 'base64'),
    });
  };
}
