import * as v from 'valibot';
import * as is from '../base/checks';

export const ofExchange = {
  peer: v.optional(is.name),
  id: v.optional(is.integer),
  /** In format 2, which of a request's stored headers are compared. */
  checked: v.optional(is.list(is.name)),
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

export const CONTENT_KEYS = Object.keys(content) as (keyof typeof content)[];
