import * as v from 'valibot';
import * as is from '../base/checks';

export const ofExchange = {
  peer: v.optional(is.name),
  id: v.optional(is.integer),
  /** In format 2, a header that the request lacks is a difference too. A list names those of its own that are compared. */
  checked: v.optional(
    v.union([v.literal(true), is.list(is.name)], 'must be true, or a list of header names.'),
  ),
};

export const headerValue = v.pipe(
  is.text,
  v.regex(/^[\t -~\x80-\xff]*$/, 'holds a character that no header can. Remove or encode it.'),
);

export const headerName = v.pipe(
  is.text,
  v.regex(/^[\w!#$%&'*+.^`|~-]+$/, 'is no header name. Remove its spaces and colons.'),
);

export const headers = v.optional(
  is.map(
    headerName,
    v.lazy((value) => (Array.isArray(value) ? is.list(headerValue) : headerValue)),
  ),
);

export const content = {
  json: v.optional(v.unknown()),
  indent: v.optional(v.pipe(is.text, v.regex(/^[ \t]+$/, 'must be spaces or tabs, such as "  ".'))),
  spaced: v.optional(is.flag),
  newline: v.optional(is.flag),
  text: v.optional(is.text),
  lines: v.optional(is.list(is.text)),
  base64: v.optional(is.base64),
};

const eventField = v.optional(
  v.union(
    [v.pipe(is.text, v.regex(/^[^\n]*$/, 'must be one line.')), is.integer],
    'must be a string or a whole number.',
  ),
);

const serverEvent = is.closed({
  event: eventField,
  id: eventField,
  retry: eventField,
  data: v.optional(v.unknown()),
});

/** Not `is.text` itself, or the generated JSON Schema would turn every later use of that into a reference. */
const rawEvent = v.pipe(is.text);

export const serverEvents = {
  sse: v.optional(is.list(v.lazy((item) => (is.isRecord(item) ? serverEvent : rawEvent)))),
  crlf: v.optional(is.flag),
};

export const CONTENT_KEYS = Object.keys({ ...content, ...serverEvents });
