// As much of protobuf and gRPC as parcels.proto needs, in place of a library.
import { Buffer } from 'node:buffer';

const varint = (value) => (value < 128 ? [value] : [(value % 128) + 128, ...varint(value >>> 7)]);

/** One gRPC frame. The values are strings or whole numbers, for the fields 1, 2 and so on. */
export function encode(...values) {
  const bytes = values.flatMap((value, index) =>
    typeof value === 'string'
      ? [(index + 1) * 8 + 2, ...varint(Buffer.byteLength(value)), ...Buffer.from(value)]
      : [(index + 1) * 8, ...varint(value)],
  );
  const frame = Buffer.from([0, 0, 0, 0, 0, ...bytes]);
  frame.writeUInt32BE(bytes.length, 1);
  return frame;
}

function decode(bytes) {
  const values = [];
  let at = 0;
  const next = () => (bytes[at] < 128 ? bytes[at++] : bytes[at++] - 128 + 128 * next());
  while (at < bytes.length) {
    const [tag, number] = [next(), next()];
    values[(tag >> 3) - 1] = tag % 8 === 2 ? bytes.toString('utf8', at, (at += number)) : number;
  }
  return values;
}

/** Calls `take` with the values of each message on a stream. */
export function onMessage(stream, take) {
  let rest = Buffer.alloc(0);
  stream.on('data', (chunk) => {
    rest = Buffer.concat([rest, chunk]);
    while (rest.length >= 5 && rest.length >= 5 + rest.readUInt32BE(1)) {
      const end = 5 + rest.readUInt32BE(1);
      take(...decode(rest.subarray(5, end)));
      rest = rest.subarray(end);
    }
  });
}
