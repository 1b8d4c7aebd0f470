import { encodeBytes } from '../../base/bytes';
import type { Placeholders } from '../../project/placeholders';
import type { Logged } from '../line';

/** Leaves of one call as few events as serve the same. Those that go lose their message. */
export function compactCall(logged: readonly Logged[], placeholders: Placeholders): void {
  moveInputToCall(logged);
  restoreInput(logged, placeholders);
  for (const stream of ['stdout', 'stderr']) joinOutput(logged, stream, placeholders);
}

/** What came before any output is a part of the call, so that it tells calls with the same arguments apart. */
function moveInputToCall([opening, ...rest]: readonly Logged[]): void {
  for (const each of rest) {
    const [call, next] = [opening?.message, each.message];
    if (!opening || call?.kind !== 'exec' || (next?.event !== 'stdin' && next?.event !== 'close')) return;
    opening.message =
      next.event === 'close'
        ? { ...call, open: undefined }
        : { ...call, bytes: Buffer.concat([call.bytes ?? [], next.bytes ?? []].flat()) };
    each.message = undefined;
  }
}

/** A secret or a path that is split between pieces of stdin goes whole into the last of them. */
function restoreInput(logged: readonly Logged[], placeholders: Placeholders): void {
  const pieces = logged.filter(({ message }) => message?.event === 'call' || message?.event === 'stdin');
  if (pieces.length < 2) return;
  const texts = placeholders.restoreAcross(pieces.map(({ message }) => message?.bytes ?? Buffer.alloc(0)));
  for (const [index, each] of pieces.entries()) {
    const [{ message }, text = ''] = [each, texts[index]];
    const isKept = message && (text !== '' || message.event === 'call');
    each.message = isKept ? { ...message, bytes: encodeBytes(text) } : undefined;
  }
}

function joinOutput(logged: readonly Logged[], stream: string, placeholders: Placeholders): void {
  const pieces = logged.flatMap(({ message }) => (message?.event === stream ? (message.bytes ?? []) : []));
  // Across the whole stream, since a secret or a character may be split between pieces.
  const texts = placeholders.restoreAcross(pieces).values();
  const kept = new Map<Logged, string>();
  let current: Logged | undefined;
  for (const each of logged) {
    if (each.message?.event !== stream) {
      current = undefined;
      continue;
    }
    if (current && each.adjacent) each.message = undefined;
    else current = each;
    kept.set(current, (kept.get(current) ?? '') + (texts.next().value ?? ''));
  }
  for (const [each, text] of kept)
    each.message = each.message && text !== '' ? { ...each.message, bytes: encodeBytes(text) } : undefined;
}
