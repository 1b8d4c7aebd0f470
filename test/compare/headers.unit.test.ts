import assert from 'node:assert/strict';
import { carriesOperation } from '../../src/compare/headers';
import type { Headers, Message } from '../../src/model/message';
import { Matcher } from '../../src/peers/matcher';

describe('the headers that are compared by default', () => {
  it('include those that carry an operation or its terms', () => {
    const names = `x-amz-target x-http-method-override x-http-method x-method-override soapaction content-type accept range
      if-match if-none-match destination depth overwrite prefer api-version x-github-api-version x-ms-version
      anthropic-version anthropic-beta x-amz-acl x-amz-copy-source x-amz-storage-class x-amz-meta-owner x-ms-blob-type
      x-amz-server-side-encryption x-goog-request-params x-goog-fieldmask sec-websocket-protocol x-tenant-id x-dry-run x-environment
      authorization cookie x-api-key x-goog-api-key private-token`;
    assert.deepEqual(
      names.split(/\s+/).filter((name) => !carriesOperation(name)),
      [],
    );
  });

  it('include none that varies by run, machine or client', () => {
    const names = `user-agent date accept-encoding accept-language x-request-id idempotency-key traceparent
      origin referer x-amz-date x-amz-content-sha256 x-amz-user-agent x-amz-security-token x-amz-checksum-crc32
      amz-sdk-invocation-id amz-sdk-request x-amz-sdk-checksum-algorithm x-amz-meta-mtime x-amzn-trace-id x-ms-date
      x-ms-client-request-id x-goog-api-client x-goog-hash x-goog-user-project x-stainless-package-version
      x-client-version sec-fetch-mode sec-websocket-key sec-websocket-version grpc-timeout grpc-accept-encoding`;
    assert.deepEqual(names.split(/\s+/).filter(carriesOperation), []);
  });
});

describe('the headers of a request', () => {
  const request = (headers: Headers, kind = 'http') =>
    ({ kind, event: 'request', method: 'GET', path: '/', headers }) as Message;
  const matcherOf = (format: number, config = {}) =>
    new Matcher(config, [], { comparable: (_, value) => value }, (each) => each, { format: format as 1 | 2 });

  function differing(
    before: Headers,
    after: Headers,
    {
      format = 2,
      kind = 'http',
      ...config
    }: { format?: number; kind?: string; matchHeaders?: string[] } = {},
  ) {
    const recorded = {
      ...request(before, kind),
      ...matcherOf(2, config).recordedHeaders(request(before, kind)),
    };
    return matcherOf(format, config)
      .differences(recorded, request(after, kind))
      .map(({ path }) => path[1]);
  }

  it('differ when one changes, comes or goes, in any case', () => {
    const [before, after] = [
      { 'X-Amz-Target': 'List', Range: 'a', Date: '1' },
      { 'x-amz-target': 'Drop', Prefer: 'b', Date: '2' },
    ];
    assert.deepEqual(differing(before, after), ['x-amz-target', 'range', 'prefer']);
    assert.deepEqual(differing(before, after, { kind: 'grpc' }), ['x-amz-target', 'range', 'prefer']);
  });

  it('do not differ in format 1', () =>
    assert.deepEqual(differing({ range: 'a' }, { prefer: 'b' }, { format: 1 }), []));

  it("are added to and exempted by the config's matchHeaders", () =>
    assert.deepEqual(
      differing({ range: 'a', own: 'a' }, { range: 'b', own: 'b' }, { matchHeaders: ['Own', '!Range'] }),
      ['own'],
    ));

  it('do not differ in how a client spells them, or in the date of a condition', () => {
    const before = { accept: '*/*', 'content-type': 'text/plain;charset=UTF-8', 'if-modified-since': '1' };
    assert.deepEqual(
      differing(before, { 'content-type': 'text/plain; charset=utf-8', 'if-modified-since': '2' }),
      [],
    );
    assert.deepEqual(differing(before, { accept: 'text/csv' }), [
      'content-type',
      'if-modified-since',
      'accept',
    ]);
  });

  it('count only where they are stored, in a request that was written by hand', () => {
    const differences = matcherOf(2).differences(
      request({ range: 'a' }),
      request({ range: 'b', 'content-type': 'c' }),
    );
    assert.deepEqual(
      differences.map(({ path }) => path[1]),
      ['range'],
    );
  });

  it('are recorded if they are compared, say how the body is read, or hold a secret', () => {
    const matcher = matcherOf(2, {
      matchHeaders: ['own', '!prefer', '!content-type'],
      ignore: ['headers.depth'],
    });
    const kept = { Range: '', own: '', 'Content-Type': 'a', 'x-note': '${secret.NOTE}' };
    const sent = request({ ...kept, prefer: '', depth: '', date: '', accept: '*/*' });
    assert.deepEqual(matcher.recordedHeaders(sent), { checked: true, headers: kept });
  });

  it('count only where a list in "checked" names them, or where they are new', () => {
    const recorded = { ...request({ range: 'a', depth: 'a', own: 'a' }), checked: ['Own'] };
    const differences = matcherOf(2).differences(recorded, request({ range: 'b', own: 'b', prefer: 'b' }));
    assert.deepEqual(
      differences.map(({ path }) => path[1]),
      ['own', 'prefer'],
    );
  });
});
