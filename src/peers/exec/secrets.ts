import { decodeBytes, encodeBytes } from '../../base/bytes';
import { escapeRegExp } from '../../base/patterns';
import { rewriteCommand, type CommandSecret } from '../../secrets/command';
import { NO_LEAD, type Field, type Rewrite } from '../../secrets/fields';
import type { ExecMessage } from './protocol';

/** Options by which a program takes a bare secret on stdin. */
const SECRET_ON_STDIN = /^--(?:with-token|(?:[\w-]+-)?(?:password|token|secret)-stdin)$/;

/** The secrets in a call's arguments and variables, and a stream that is nothing but a secret. */
export function rewriteFields(
  live: ExecMessage,
  opening: ExecMessage,
  rewrite: Rewrite,
  isListed: (name: string) => boolean,
): ExecMessage {
  const inWords = (kind: Field['kind'], words: readonly string[]) => {
    const take = ({ name, value }: CommandSecret) =>
      rewrite({ kind, name, value, lead: String.raw`${escapeRegExp(name)}\W{1,4}` });
    // As in "docker login -p X".
    return rewriteCommand(words, take, (name) => isListed(name) || (name === 'p' && words.includes('login')));
  };
  const rewritten = { ...live };
  if (live.args) rewritten.args = inWords('argument', live.args);
  if (live.env) {
    const variables = Object.entries(live.env).map(([name, value]) => `${name}=${value}`);
    const pairs = inWords('variable', variables).map((each) => each.split(/=(.*)/s, 2) as [string, string]);
    rewritten.env = Object.fromEntries(pairs);
  }

  const stream = live.event === 'call' ? 'stdin' : live.event;
  const isAnnounced = stream === 'stdin' && opening.args?.some((arg) => SECRET_ON_STDIN.test(arg));
  const text = live.bytes && (isAnnounced || isListed(stream)) ? decodeBytes(live.bytes) : '';
  const value = text.trim();
  // A longer stream that is listed is a document, and no secret as a whole.
  if (value === '' || (!isAnnounced && /\s/.test(value))) return rewritten;
  const hidden = rewrite({ kind: 'stream', name: stream, value, lead: NO_LEAD }) ?? value;
  return { ...rewritten, bytes: encodeBytes(text.replace(value, () => hidden)) };
}
