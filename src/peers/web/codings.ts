import type { Transform } from 'node:stream';
import zlib from 'node:zlib';
import { MAX_STREAM_BYTES } from '../../session/limits';
import { headerOf } from '../../session/traffic';
import type { Headers } from '../../session/traffic';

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

/** Only for text: an archive stays as it is, since its checksum may be of the compressed bytes. */
export function codingOf(headers: Headers | undefined): Coding | undefined {
  return isText(headers)
    ? CODINGS.get(headerOf(headers, 'content-encoding')?.toLowerCase() ?? '')
    : undefined;
}
