import * as v from 'valibot';
import * as is from '../base/checks';

const ofExchange = {
  peer: v.optional(is.name),
  id: v.optional(is.integer),
  /** In format 2, which of a request's stored headers are compared. */
  checked: v.optional(is.list(is.name)),
};

const headerValue = v.pipe(
  is.text,
  v.regex(/^[\t -~\x80-\xff]*$/, 'holds a character that no header can. Remove or encode it.'),
);

const headerName = v.pipe(
  is.text,
  v.regex(/^[\w!#$%&'*+.^`|~-]+$/, 'is no header name. Remove its spaces and colons.'),
);

const headers = v.optional(
  is.map(
    headerName,
    v.lazy((value) => (Array.isArray(value) ? is.list(headerValue) : headerValue)),
  ),
);

const content = {
  json: v.optional(v.unknown()),
  indent: v.optional(v.pipe(is.text, v.regex(/^[ \t]+$/, 'must be spaces or tabs, such as "  ".'))),
  spaced: v.optional(is.flag),
  newline: v.optional(is.flag),
  text: v.optional(is.text),
  lines: v.optional(is.list(is.text)),
  base64: v.optional(is.base64),
};

export const CONTENT_KEYS = Object.keys(content) as (keyof typeof content)[];

function between(least: number, most: number, example: number) {
  const message = `must be from ${least} to ${most}, such as ${example}.`;
  return v.optional(v.pipe(is.integer, v.minValue(least, message), v.maxValue(most, message)));
}

const path = v.optional(
  v.pipe(is.name, v.regex(/^[/*]|^https?:/, 'must start with "/". Leave out the host.')),
);

function exchangeData<const T extends v.ObjectEntries>(entries: T, needs: Record<string, string[]>) {
  const missing = (data: Record<string, unknown>) => needs[String(data.event)]?.find((key) => !(key in data));
  return v.pipe(
    is.closed({ ...ofExchange, ...entries, ...content }),
    v.check(
      (data) => ['json', 'text', 'lines', 'base64'].filter((key) => key in data).length <= 1,
      'has more than one of "json", "text", "lines" and "base64". Choose one.',
    ),
    v.check(
      (data) => missing(data) === undefined,
      ({ input }) => `has no "${missing(input) ?? ''}". Add it.`,
    ),
  );
}

export const trafficData = {
  http: exchangeData(
    {
      event: is.oneOf(['request', 'response', 'chunk', 'reset', 'cut']),
      method: v.optional(is.name),
      path,
      status: between(200, 999, 404),
      reason: v.optional(headerValue),
      headers,
      trailers: headers,
      coding: v.optional(is.oneOf(['raw-deflate', 'kept'])),
      checksums: v.optional(is.list(is.name)),
      open: v.optional(is.flag),
      error: v.optional(is.text),
    },
    { request: ['method', 'path'], response: ['status'] },
  ),
  ws: exchangeData(
    {
      event: is.oneOf(['open', 'accept', 'refuse', 'send', 'recv', 'close', 'reset']),
      path,
      status: between(200, 999, 401),
      headers,
      binary: v.optional(is.flag),
      by: v.optional(is.oneOf(['client', 'server'])),
      code: v.pipe(
        between(1000, 4999, 1000),
        v.check(
          (code = 1000) => code < 1004 || (code > 1006 && code < 1015) || code >= 3000,
          'is not a code that can be sent. Use 1000, or one from 3000 on.',
        ),
      ),
      reason: v.optional(v.pipe(is.text, v.maxBytes(123, 'is longer than 123 bytes. Shorten it.'))),
      error: v.optional(is.text),
    },
    { refuse: ['status'], close: ['by'] },
  ),
};

export { headerName, headers, headerValue, ofExchange };
