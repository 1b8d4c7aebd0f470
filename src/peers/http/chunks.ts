import { encodeBytes } from '../../base/bytes';
import { parseValue } from '../../json/parse-value';
import type { Message } from '../../model/message';
import type { Placeholders } from '../../project/placeholders';
import type { Logged } from '../line';
import { isEventStream } from './event-stream';

/** After this much silence, the server meant the next bytes as a chunk of their own. */
const PAUSE_MS = 50;

type Piece = Logged & { message: Message<'http'> };

/** Leaves of one response as few chunks as serve the same. Those that go lose their message. */
export function joinChunks(logged: readonly Logged[], placeholders: Placeholders): void {
  const pieces = logged.filter((each): each is Piece =>
    ['response', 'chunk'].includes(each.message?.event ?? ''),
  );
  const last = pieces.at(-1);
  if (!last || (pieces.length === 1 && !last.message.open)) return;
  const { trailers } = last.message;
  const open = last === logged.at(-1) && last.message.open;
  // Across the whole body, since a secret or a character may be split between chunks.
  const texts = placeholders.restoreAcross(pieces.map(({ message }) => message.bytes ?? Buffer.alloc(0)));
  const body = texts.join('');
  const isDocument =
    !open && (!body.isWellFormed() || (/^\s*[[{]/.test(body) && parseValue(body) !== undefined));
  // It is cut into its events again when it is served.
  const isOnePiece = isDocument || (isEventStream(pieces[0]?.message.headers) && /\n\r?\n/.test(body));

  const kept: { piece: Piece; text: string }[] = [];
  pieces.forEach((piece, index) => {
    const [text = '', current] = [texts[index], kept.at(-1)];
    const paused = piece.atMs - (pieces[index - 1]?.atMs ?? 0) >= PAUSE_MS;
    const endsChunk = !isOnePiece && current?.text !== '' && (paused || texts[index - 1]?.endsWith('\n'));
    const staysApart = !piece.adjacent || (text !== '' && endsChunk);
    if (!current || staysApart) kept.push({ piece, text });
    else {
      current.text += text;
      (piece as Logged).message = undefined;
    }
  });
  for (const [index, { piece, text }] of kept.entries()) {
    const ending = index === kept.length - 1 ? { open: open || undefined, trailers } : { open: undefined };
    piece.message = { ...piece.message, ...ending, bytes: encodeBytes(text) };
  }
}
