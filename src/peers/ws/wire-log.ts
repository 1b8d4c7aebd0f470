import * as v from 'valibot';
import { encodeBytes } from '../../base/bytes';
import * as is from '../../base/checks';
import { errorAt, failure, placeOf, type Parsed, type Source } from '../../base/source';
import { unlessThrown } from '../../base/unless-thrown';
import { eventsOf, placeOfCommand, placeOfEvent, type Fixture } from '../../model/fixture';
import { contentOf } from '../../model/message';
import { readMessage } from '../../model/traffic';
import type { SecretValues } from '../../secrets/redactor';
import { hidden } from '../../secrets/shown';

/* A wire log is JSON Lines of the frames of one WebSocket, seen from the client. */

const entry = is.open({
  seq: v.optional(is.integer),
  dir: is.oneOf(['in', 'out']),
  ts_ms: v.optional(
    v.pipe(
      is.number,
      v.check((ms) => Math.abs(ms) <= Number.MAX_SAFE_INTEGER, 'is too large. Give a time in milliseconds.'),
    ),
  ),
  payload_b64: is.base64,
});

export interface Frame {
  direction: 'in' | 'out';
  /** Since the first frame. */
  timeMs: number;
  bytes: Buffer;
  /** Its line in the log, from 1. */
  line: number;
}

export function parseWireLog(source: Source): Parsed<Frame[]> {
  const frames: Frame[] = [];
  let [offset, firstMs]: [number, number | undefined] = [0, undefined];
  for (const [index, line] of source.text.split('\n').entries()) {
    const span = { offset, length: line.length };
    offset += line.length + 1;
    if (line.trim() === '') continue;
    const read = readEntry(line);
    if (typeof read === 'string') return failure(errorAt(placeOf(source, span), read));
    const timeMs = Math.max(0, Math.round((read.ts_ms ?? 0) - (firstMs ??= read.ts_ms ?? 0)));
    frames.push({
      direction: read.dir,
      timeMs,
      bytes: Buffer.from(read.payload_b64, 'base64'),
      line: index + 1,
    });
  }
  return { ok: true, value: frames };
}

function readEntry(line: string): v.InferOutput<typeof entry> | string {
  const value = unlessThrown((): unknown => JSON.parse(line));
  if (value === undefined) {
    return 'this line is not JSON. Give each frame one line, such as {"seq":1,"dir":"out","ts_ms":0,"payload_b64":"aGk="}.';
  }
  const result = v.safeParse(entry, value, { abortEarly: true });
  if (result.success) return result.output;
  const [{ path, message }] = result.issues;
  return `${path ? `"${String(path[0].key)}"` : 'this line'} ${message}`;
}

/** A wire log holds frames to the byte, so nothing can be hidden in it. */
export function printWireLog(fixture: Fixture, secrets: SecretValues): Parsed<string> {
  const events = eventsOf(fixture, 'ws');
  const leaking = events.find((event) => {
    const content = contentOf(readMessage(event));
    return hidden(content, secrets) !== content;
  });
  if (leaking) {
    const message =
      'this frame holds a credential or secret, which a wire log cannot hide. Take it out, or choose another format.';
    return failure(errorAt(placeOfEvent(fixture, leaking), message));
  }
  const frames = events.filter(({ data }) => data.event === 'send' || data.event === 'recv');
  if (frames.length === 0) {
    const message = 'a wire log holds WebSocket frames, and this fixture has none. Choose another format.';
    return failure(errorAt(placeOfCommand(fixture), message));
  }
  const startMs = (fixture.metadata.clock_start_unix ?? 0) * 1000;
  const lines = frames.map((event, index) =>
    JSON.stringify({
      seq: index + 1,
      dir: event.data.event === 'send' ? 'out' : 'in',
      ts_ms: startMs + Math.max(0, Math.round(event.timeMs)),
      payload_b64: encodeBytes(contentOf(readMessage(event))).toString('base64'),
    }),
  );
  return { ok: true, value: `${lines.join('\n')}\n` };
}
