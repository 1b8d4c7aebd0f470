import * as v from 'valibot';
import * as is from '../../base/checks';
import { excerpt } from '../../base/display';
import { headers, headerValue, serverEvents } from '../../model/traffic-schema';
import type { Protocol } from '../protocol';
import { bodyOf, serverOf, targetOf } from '../web/fields';
import { inFormat1 } from '../web/format-1';
import { between, exchangeData, origin, path } from '../web/schema';
import { serve, store } from '../web/stored';
import { joinChunks } from './chunks';

const schema = exchangeData(
  {
    event: is.oneOf(['request', 'response', 'chunk', 'reset', 'cut']),
    origin,
    method: v.optional(is.name),
    path,
    status: between(200, 999, 404),
    reason: v.optional(headerValue),
    headers,
    trailers: headers,
    coding: v.optional(is.oneOf(['raw-deflate', 'kept'])),
    checksums: v.optional(is.list(is.name)),
    chunked: v.optional(is.flag),
    open: v.optional(is.flag),
    error: v.optional(is.text),
    ...serverEvents,
  },
  { request: ['method', 'path'], response: ['status'] },
);

export const http: Protocol<'http', typeof schema> = {
  standIn: 'web',
  schemes: ['http', 'https'],
  schema,
  bodies: 'chunked',
  roleOf: ({ data }) =>
    data.event === 'request' ? { direction: 'out', opens: 'always' } : { direction: 'in', ends: !data.open },
  findMisfit({ event }, steps) {
    const previous = steps.at(-1)?.event.data.event;
    if (previous === 'reset' || previous === 'cut')
      return `follows a "${previous}". Put a request before it.`;
    if (event === 'response' && previous !== 'request')
      return 'is the second to one request. Put a request before it, or give both an "id".';
    return event === 'chunk' && previous === 'request' ? 'has no response before it. Add one.' : undefined;
  },
  callName: ({ origin = '', method = '', path = '' }) =>
    excerpt(`${method} ${origin}${path.replace(/\?.*/s, '')}`),
  describe({ event, origin, method, path = '', status, error }) {
    if (event === 'reset' || event === 'cut')
      return { outbound: false, words: [`connection ${event}`, error], failure: 'broken' };
    const outbound = event === 'request';
    const failure = (status ?? 0) >= 400 ? 'refused' : undefined;
    return { outbound, words: outbound ? [method, (origin ?? '') + path] : [status ?? event], failure };
  },
  store,
  serve: (stored, expand, more) => serve(more ? { ...stored, open: true } : stored, expand),
  compact: joinChunks,
  requestFields: (message, rules) => ({
    ...serverOf(message),
    method: message.method,
    ...targetOf(message.path ?? '', rules),
    ...bodyOf(message),
  }),
  answerFields: bodyOf,
  alwaysChecked: true,
  blankAnswer: () => [{ event: 'response', status: 200, json: {} }],
  inFormat1,
  lossOf(data) {
    if (data.event === 'request') return `call ${http.callName(data)}`;
    return data.event === 'response' ? `response ${Math.floor((data.status ?? 0) / 100)}xx` : undefined;
  },
};
