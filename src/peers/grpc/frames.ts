import { deflateSync, gunzipSync, gzipSync, inflateSync } from 'node:zlib';
import { MAX_STREAM_BYTES, mebibytes } from '../../base/limits';

const HEAD_BYTES = 5;
const TOO_LARGE = `a gRPC message passed the limit of ${mebibytes(MAX_STREAM_BYTES)}. Make the program transfer less.`;

const CODINGS = new Map([
  ['gzip', { encode: gzipSync, decode: gunzipSync }],
  ['deflate', { encode: deflateSync, decode: inflateSync }],
]);

export function isKnownEncoding(name: string): boolean {
  return name === 'identity' || CODINGS.has(name);
}

/** A message as it goes on a stream whose `grpc-encoding` is `encoding`. */
export function frameOf(message: Buffer, encoding = ''): Buffer {
  const compressed = CODINGS.get(encoding)?.encode(message);
  const head = Buffer.alloc(HEAD_BYTES);
  head.writeUInt8(compressed ? 1 : 0);
  head.writeUInt32BE((compressed ?? message).length, 1);
  return Buffer.concat([head, compressed ?? message]);
}

/** Cuts one direction of a stream into messages. It throws what a user can correct. */
export class FrameReader {
  private chunks: Buffer[] = [];
  private size = 0;
  private needed = HEAD_BYTES;

  constructor(private readonly encoding = 'identity') {}

  get isMidMessage(): boolean {
    return this.size > 0;
  }

  read(chunk: Buffer): Buffer[] {
    this.chunks.push(chunk);
    if ((this.size += chunk.length) < this.needed) return [];
    const messages: Buffer[] = [];
    let rest = Buffer.concat(this.chunks);
    for (;;) {
      this.needed = HEAD_BYTES + (rest.length < HEAD_BYTES ? 0 : rest.readUInt32BE(1));
      if (this.needed > HEAD_BYTES + MAX_STREAM_BYTES) throw new Error(TOO_LARGE);
      if (rest.length < this.needed) break;
      const body = rest.subarray(HEAD_BYTES, this.needed);
      messages.push(rest[0] === 0 ? body : this.decompress(body));
      rest = rest.subarray(this.needed);
    }
    [this.chunks, this.size] = [[rest], rest.length];
    return messages;
  }

  private decompress(body: Buffer): Buffer {
    const coding = CODINGS.get(this.encoding);
    if (!coding) {
      throw new Error(
        `a gRPC message is compressed as "${this.encoding}", which Retake cannot read. Use gzip, deflate or no compression.`,
      );
    }
    try {
      return coding.decode(body, { maxOutputLength: MAX_STREAM_BYTES });
    } catch (error) {
      throw new Error(
        error instanceof RangeError
          ? TOO_LARGE
          : 'a gRPC message is not compressed as its "grpc-encoding" says. Fix its sender.',
      );
    }
  }
}
