import { exactly } from '../base/lines';
import { toValue } from '../base/values';
import { findDifferences, type FieldRules } from '../compare/fields';
import { isOfTheMoment } from '../compare/headers';
import { lineKey } from '../compare/masks';
import type { Difference } from '../model/amendment';
import { contentOf, headerOf, type Headers, type Message } from '../model/message';
import { isIncidental } from '../peers/http/incidental-headers';
import type { Matcher } from '../peers/matcher';
import { protocolOf } from '../peers/protocols';

/** What servers call the id of one request in the body of their answer. */
const REQUEST_IDS = [
  'request_id',
  'requestId',
  'RequestId',
  'trace_id',
  'traceId',
  'correlation_id',
  'correlationId',
];
const FRAMING = /^(?:content-length|transfer-encoding)$/;
const OF_THE_BODY = /^etag$|md5|digest|checksum|crc|sha256|hash/;
/** Each is compared by a rule of its own, or says only where the event belongs. */
const APART = [
  'kind',
  'peer',
  'id',
  'checked',
  'headers',
  'trailers',
  'path',
  'json',
  'sse',
  'crlf',
  'payload',
  'text',
  'lines',
  'base64',
];

const withoutMoment = lineKey([{ name: 'timestamp' }, { name: 'uuid' }], false);

/** How a message of a new run really differs from the recorded one: not by the moment, nor in what is masked or ignored. */
export function findChanges(old: Message, now: Message, isRequest: boolean, matcher: Matcher): Difference[] {
  const content = isRequest
    ? matcher.differences({ ...old, checked: now.checked }, now)
    : findAnswerChanges(old, now, matcher.rules);
  const keepsBody = content.every(({ path }) => ['headers', 'query'].includes(String(path[0])));
  const isForgiven = ({ path: [, step], before, after }: Difference) => {
    const name = String(step);
    if (isOfTheMoment(name) || (keepsBody && FRAMING.test(name))) return true;
    if (keepsBody && OF_THE_BODY.test(name) && contentOf(old) !== contentOf(now)) return true;
    // The matcher has had its say on a request's stored header. An older recording has headers that a new one leaves out.
    return isRequest
      ? now.checked !== undefined && before !== undefined
      : after === undefined && isIncidental(name);
  };
  const key = (line: string) => withoutMoment(matcher.rules.key(line));
  const headers = findDifferences(headersOf(old), headersOf(now), { ...matcher.rules, key });
  const apart = [...APART, ...(keepsBody ? ['chunked'] : []), ...((old.sse ?? now.sse) ? ['spaced'] : [])];
  const rest = (message: Message) =>
    toValue(Object.fromEntries(Object.entries(message).filter(([name]) => !apart.includes(name))));
  return [
    ...content,
    ...headers.filter((each) => !isForgiven(each)),
    ...findDifferences(rest(old), rest(now), { ignore: [], key: exactly }),
  ];
}

function findAnswerChanges(old: Message, now: Message, { ignore, key }: FieldRules): Difference[] {
  const fieldsOf = (message: Message) => toValue(protocolOf(message.kind).answerFields(message));
  // An entry that starts with a field of a request's table is about requests alone.
  const anywhere = ignore.filter((entry) => !/^(?:\$|json|payload|form|text)\b/.test(entry));
  return findDifferences(fieldsOf(old), fieldsOf(now), { ignore: [...anywhere, ...REQUEST_IDS], key });
}

function headersOf(message: Message) {
  const byName = (headers: Headers = {}) =>
    new Map(Object.keys(headers).map((name) => [name.toLowerCase(), headerOf(headers, name.toLowerCase())]));
  return toValue({
    headers: byName(message.headers),
    trailers: byName(message.trailers),
  });
}
