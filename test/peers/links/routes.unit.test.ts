import assert from 'node:assert/strict';
import type { Message } from '../../../src/model/message';
import { rewriter as grpcRewriter } from '../../../src/peers/grpc/rewriter';
import { encodeField } from '../../../src/peers/grpc/wire';
import { detour, withoutDetours } from '../../../src/peers/links/detours';
import { Route, routeFor, startOfOpenLink } from '../../../src/peers/links/routes';
import { replaceLinks } from '../../../src/peers/links/spelling';
import { validChecksums } from '../../../src/peers/web/checksums';
import { cookieForPeer, cookiesForUpstream } from '../../../src/peers/web/cookies';
import { rewriter } from '../../../src/peers/web/rewriter';

const api = new Route('api', { protocol: 'http', upstream: 'https://api.test/v1' }, '127.0.0.1:1');
const routes = [
  api,
  new Route('next', { protocol: 'http', upstream: 'https://api.test/v2/', tls: true }, '127.0.0.1:2'),
  new Route('plain', { protocol: 'http', upstream: 'http://plain.test' }, '127.0.0.1:3'),
  new Route('lab', { protocol: 'grpc', upstream: 'lab.test:9000' }, '127.0.0.1:4'),
];
const toPeers = (text: string) => replaceLinks(text, (link) => routeFor(link, routes)?.toPeer(link, true));

const LINKS: Record<string, string> = {
  'https://api.test/v1': 'http://127.0.0.1:1',
  'HTTPS://API.Test:443/v1/a': 'http://127.0.0.1:1/a',
  'http://api.test./v1?a': 'http://127.0.0.1:1?a',
  'wss://me@api.test/v1/a': 'ws://me@127.0.0.1:1/a',
  'src="//api.test/v1/a"': 'src="//127.0.0.1:1/a"',
  'https://api.test/v2/a': 'https://127.0.0.1:2/a',
  'https://api.test/v10': 'http://127.0.0.1:1/.retake-root/v10',
  'a\\nhttps:\\/\\/api.test\\/v1\\/a': 'a\\nhttp:\\/\\/127.0.0.1:1\\/a',
  'https:\\u002F\\u002Fapi.test\\u002Fv1': 'http:\\u002F\\u002F127.0.0.1:1',
  'to=https%3a%2f%2fapi.test%2fv1%2fa': 'to=http%3a%2f%2f127.0.0.1%3a1%2fa',
  'https%253A%252F%252Fapi.test%252Fv1%252Fa': 'http%253A%252F%252F127.0.0.1%253A1%252Fa',
  'https&#58;&#47;&#47;api&#46;test&#47;v1': 'http&#58;&#47;&#47;127.0.0.1&#58;1',
  'See http://plain.test:80.': 'See http://127.0.0.1:3.',
  '{"leader":"lab.test:9000"}': '{"leader":"127.0.0.1:4"}',
};

describe('a link to an upstream', () => {
  for (const [link, expected] of Object.entries(LINKS)) {
    it(`leads to the peer: ${link}`, () => assert.equal(toPeers(link), expected));

    it(`comes back from a detour: ${link}`, () => {
      const served = replaceLinks(link, (each) => detour(each, api));
      assert.match(served, /127\.0\.0\.1.*\.retake/);
      assert.equal(withoutDetours(served), link);
    });
  }

  it('is not one to another host, port or protocol, nor to TLS where the upstream is plain', () => {
    const others =
      'https://api.test.evil.test/v1 https://my-api.test https://api.test:8443/v1 git://api.test/v1 me@api.test https://plain.test';
    assert.equal(toPeers(others), others);
  });

  function rewritten(...messages: Message[]): { passed: Message[]; kept: string[] } {
    const [passed, kept]: [Message[], string[]] = [[], []];
    const rewrite = (messages[0]?.kind === 'grpc' ? grpcRewriter : rewriter)(
      {
        mayHold: (text) => routes.some((route) => route.mayBeNamedIn(text)),
        inText: toPeers,
        inHeader: (_, value) => toPeers(value),
        startOfOpen: (text) => startOfOpenLink(text, routes),
        onKept: (what) => kept.push(what),
      },
      (message) => passed.push(message),
    );
    for (const message of messages) rewrite(message);
    return { passed, kept };
  }

  it('is found wherever a stream cuts it', () => {
    const text = 'é "https:\\/\\/api.test\\/v1\\/a" and http%3A%2F%2Fplain.test';
    const bytes = Buffer.from(text);
    for (let at = 0; at <= bytes.length; at++) {
      const { passed } = rewritten(
        { kind: 'http', event: 'response', open: true, bytes: bytes.subarray(0, at) },
        { kind: 'http', event: 'chunk', bytes: bytes.subarray(at) },
      );
      assert.equal(Buffer.concat(passed.flatMap((each) => each.bytes ?? [])).toString(), toPeers(text));
    }
  });

  it('gets its new length in a gRPC message, whatever field follows', () => {
    const message = (link: string) =>
      encodeField(1, Buffer.concat([encodeField(1, link), encodeField(6, 'a')]));
    const { passed } = rewritten({
      kind: 'grpc',
      method: '/a/B',
      event: 'recv',
      bytes: message('lab.test:9000'),
    });
    assert.deepEqual(passed[0]?.bytes, message('127.0.0.1:4'));
  });

  it('stays in binary content and in a range, and is reported', () => {
    const bytes = Buffer.from('\0https://api.test/v1');
    const { passed, kept } = rewritten(
      { kind: 'ws', event: 'recv', binary: true, bytes },
      { kind: 'http', event: 'response', status: 206, bytes: bytes.subarray(1) },
    );
    assert.deepEqual(
      passed.map((each) => each.bytes),
      [bytes, bytes.subarray(1)],
    );
    assert.deepEqual(kept, ['binary content', 'a partial response']);
  });
});

describe("a cookie's attributes", () => {
  it("fit the peer's host, path and scheme", () => {
    const cookies = ['Path=/', 'path=/v1/a; Domain=.api.test', 'Path=/auth', 'Secure; HttpOnly'];
    assert.deepEqual(
      cookies.map((cookie) => cookieForPeer(`a=1; ${cookie}`, api)),
      ['a=1; Path=/', 'a=1; path=/a', 'a=1; Path=/.retake-root/auth', 'a=1; HttpOnly'],
    );
  });

  it('keep a cookie from the upstream of another peer, unless its domain has that too', () => {
    const [setter, other] = ['a', 'b'].map(
      (name) => new Route(name, { protocol: 'http', upstream: `https://${name}.shop.test` }, '127.0.0.1:1'),
    );
    assert.ok(setter && other);
    for (const cookie of ['own=1', 'shared=2; Domain=shop.test']) cookieForPeer(cookie, setter);
    const sentTo = (route: Route) => cookiesForUpstream('own=1; shared=2; made=3', route, [setter, other]);
    assert.deepEqual([sentTo(setter), sentTo(other)], [['own=1; shared=2; made=3'], ['shared=2; made=3']]);
  });

  it('keep Secure where the peer is as secure as the upstream', () => {
    for (const route of routes.slice(1, 3)) assert.equal(cookieForPeer('a=1; Secure', route), 'a=1; Secure');
  });
});

describe('a checksum', () => {
  it('is known by the check values of its algorithm', () => {
    const base64 = (hex: string) => Buffer.from(hex, 'hex').toString('base64');
    const md5 = '25f9e794323b453885f5181f1b624d0b';
    const right = {
      'x-amz-crc32': String(0xcbf43926),
      'x-amz-checksum-crc32': base64('cbf43926'),
      'x-amz-checksum-crc64nvme': base64('ae8b14860a799888'),
      'x-goog-hash': [`crc32c=${base64('e3069283')}`, `md5=${base64(md5)}`],
      digest: `SHA=${base64('f7c3bc1d808e04732adf679965ccc34ca7ae3441')}`,
      'x-checksum-md5': md5,
      etag: `"${md5}"`,
    };
    assert.deepEqual(validChecksums(right, Buffer.from('123456789')), Object.keys(right));
    assert.deepEqual(validChecksums(right, Buffer.from('other')), []);
  });
});
