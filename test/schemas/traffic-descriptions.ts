import { BASE64, LINES, type Descriptions } from './descriptions';

export const OF_EXCHANGE: Descriptions = {
  peer: 'The peer that was called. Without it, the only peer of the protocol.',
  id: 'The same for the events of one exchange, where exchanges overlap. Without it, the latest exchange.',
  headers:
    'Headers by name. Of a request, those that affect what the server does and those in the peer\'s "matchHeaders" are compared.',
  checked:
    'In format 2, true: a compared header that the program sends and this request lacks is a difference. A list says the same, and names the stored headers to compare.',
  'headers.*': 'Its value, or a list of values for one that is repeated.',
};

const COMMON: Descriptions = {
  ...OF_EXCHANGE,
  origin: 'The scheme and host of a call through the proxy, such as "https://api.example.com".',
  path: 'The path, with its query.',
  json: 'The content, as a JSON value.',
  indent: 'With "json": one level of its indentation. Without it, it is served on one line.',
  spaced: 'With "json" on one line, or with "sse": a space follows each comma and colon.',
  newline: 'With "json": a newline follows it.',
  text: 'The content, as text.',
  lines: LINES,
  base64: BASE64,
  error: 'Why the upstream could not be reached. It is not served.',
};

export const HTTP: Descriptions = {
  ...COMMON,
  '': 'One step of an HTTP exchange.',
  event: 'A "request", its "response", a further "chunk" of that, or a fault: "reset" or "cut".',
  method: 'The method of a request.',
  status: 'The status of a response.',
  reason: 'The text after the status, if not the usual one.',
  trailers: 'Headers that follow the last chunk.',
  'trailers.*': 'Its value, or a list of values.',
  coding:
    '"raw-deflate": deflate without zlib\'s header. "kept": stored as it came, and not compressed again.',
  checksums:
    'The headers, in lower case, whose checksum is computed from the body as it is served. By default, in format 2, all but "etag".',
  chunked: 'True: the response is sent in chunks, with no length.',
  sse: 'The content, as server-sent events. Each has its fields in their order, or is a text that is sent as it is.',
  'sse[].event': 'The type of the event.',
  'sse[].id': 'The id of the event.',
  'sse[].retry': 'How many milliseconds a client is to wait before it connects again.',
  'sse[].data': 'A string is sent as it is, with a "data:" for each line. Any other value is sent as JSON.',
  crlf: 'With "sse": its lines end in CRLF.',
  open: 'True: the body does not end here, and the connection stays open.',
};

export const EXEC: Descriptions = {
  ...Object.fromEntries(
    Object.entries(COMMON).filter(([key]) => !/^(?:headers|origin|path|error)/.test(key)),
  ),
  '': 'One step of a call of a child program.',
  peer: 'The program that was called.',
  event:
    'A "call", more "stdin", its "close" or a "signal"; or from the child: "stdout", "stderr" or "exit".',
  args: "The arguments of a call, without the program's name.",
  cwd: 'The folder of a call, if it is not the scratch folder.',
  env: 'The variables of a call that are compared.',
  'env.*': 'Its value.',
  open: "True: the child's stdin did not end after the content of this call.",
  code: 'The status that the child exits with. By default 0.',
  signal: 'The signal that the child is sent, or that ends it.',
};

export const WS: Descriptions = {
  ...COMMON,
  '': 'One step of a WebSocket connection.',
  event: '"open", then "accept" or "refuse" if need be; frames, "send" and "recv"; then "close" or "reset".',
  status: 'The HTTP status with which the server refuses.',
  binary: 'True for a binary frame.',
  by: 'Who closes.',
  code: 'The close code.',
  reason: 'The close reason.',
};
