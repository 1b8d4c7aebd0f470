import type { Transform } from 'node:stream';
import zlib from 'node:zlib';
import { MAX_STREAM_BYTES } from '../../base/limits';
import { headerOf, type Headers, type Message } from '../../model/message';

/** A compressed body is stored decoded, and compressed again when it is served. */
export interface Coding {
  encode(bytes: Buffer): Buffer;
  decode(bytes: Buffer): Buffer;
  /** It flushes after each write, as a stream needs. */
  encoder(): Transform;
  decoder(): Transform;
}

const LIMIT = { maxOutputLength: MAX_STREAM_BYTES };
const FLUSH = { flush: zlib.constants.Z_SYNC_FLUSH };
const QUICK = { params: { [zlib.constants.BROTLI_PARAM_QUALITY]: 4 } };

const CODINGS = new Map<string, Coding>([
  [
    'gzip',
    {
      encode: (bytes) => zlib.gzipSync(bytes),
      decode: (bytes) => zlib.gunzipSync(bytes, LIMIT),
      encoder: () => zlib.createGzip(FLUSH),
      decoder: () => zlib.createGunzip(),
    },
  ],
  [
    'deflate',
    {
      encode: (bytes) => zlib.deflateSync(bytes),
      decode: (bytes) => zlib.inflateSync(bytes, LIMIT),
      encoder: () => zlib.createDeflate(FLUSH),
      decoder: () => zlib.createInflate(),
    },
  ],
  [
    'br',
    {
      encode: (bytes) => zlib.brotliCompressSync(bytes, QUICK),
      decode: (bytes) => zlib.brotliDecompressSync(bytes, LIMIT),
      encoder: () => zlib.createBrotliCompress({ ...QUICK, flush: zlib.constants.BROTLI_OPERATION_FLUSH }),
      decoder: () => zlib.createBrotliDecompress(),
    },
  ],
]);

export function isText(headers: Headers | undefined): boolean {
  return /^text\/|json|xml|yaml|javascript|urlencoded|graphql/i.test(
    headerOf(headers, 'content-type') ?? 'text/',
  );
}

const RAW_DEFLATE: Coding = {
  encode: (bytes) => zlib.deflateRawSync(bytes),
  decode: (bytes) => zlib.inflateRawSync(bytes, LIMIT),
  encoder: () => zlib.createDeflateRaw(FLUSH),
  decoder: () => zlib.createInflateRaw(),
};

type Head = Pick<Message<'http'>, 'headers' | 'coding'>;

const wireBytes = new WeakMap<Buffer, Buffer>();

/** Only for text: an archive stays as it is, since its checksum may be of the compressed bytes. */
export function codingOf({ headers, coding }: Head): Coding | undefined {
  if (coding === 'kept' || !isText(headers)) return undefined;
  return coding === 'raw-deflate' ? RAW_DEFLATE : CODINGS.get(encodingOf(headers));
}

/** Whether the content is compressed even as it is stored. */
export function isEncoded(head: Head): boolean {
  return encodingOf(head.headers) !== 'identity' && !codingOf(head);
}

/** Some servers mean by "deflate" a stream without zlib's header. `start` is the body's first bytes. */
export function rawDeflateIn(headers: Headers | undefined, start: Buffer): Head['coding'] {
  const [first = 8, second] = start;
  const hasHeader = (first & 0x0f) === 8 && (second === undefined || ((first << 8) | second) % 31 === 0);
  return encodingOf(headers) === 'deflate' && isText(headers) && !hasHeader ? 'raw-deflate' : undefined;
}

/** A whole body as it is stored. It throws if that is not compressed as its headers say. */
export function decoded(
  headers: Headers | undefined,
  wire: Buffer,
): Pick<Head, 'coding'> & { bytes: Buffer } {
  const coding = rawDeflateIn(headers, wire);
  const bytes = wire.length > 0 ? (codingOf({ headers, coding })?.decode(wire) ?? wire) : wire;
  wireBytes.set(bytes, wire);
  return { coding, bytes };
}

/** The body of a request as the program sent it, unless it was changed since. */
export function requestBody(request: Message<'http'>): Buffer {
  const { bytes = Buffer.alloc(0) } = request;
  return wireBytes.get(bytes) ?? codingOf(request)?.encode(bytes) ?? bytes;
}

function encodingOf(headers: Headers | undefined): string {
  return headerOf(headers, 'content-encoding')?.toLowerCase() ?? 'identity';
}
