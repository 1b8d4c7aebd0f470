import assert from 'node:assert/strict';
import { toValue } from '../../src/base/values';
import type { Message } from '../../src/model/message';
import { Credentials } from '../../src/secrets/credentials';
import { Findings } from '../../src/secrets/findings';
import { Redactor } from '../../src/secrets/redactor';
import { hidden, markOtherValues } from '../../src/secrets/shown';

const VALUE = 'Zq7/x9+Lm2Pw5Rt8';
const REQUEST: Message = { kind: 'http', event: 'request', method: 'GET', path: '/' };

function recording(names: string[] = []) {
  const redactor = new Redactor();
  const credentials = new Credentials(
    { peer: 'api', names, allowed: [], recording: true },
    new Findings(redactor, 2),
  );
  return { redactor, credentials, see: credentials.watch(REQUEST) };
}

describe('a credential in a body', () => {
  const encoded = encodeURIComponent(VALUE);
  const bodies = {
    JSON: `{\n  "a": 1,\n  "access_token" : "${VALUE.replace('/', '\\/')}"\n}`,
    'JSON in JSON': JSON.stringify({ text: JSON.stringify({ clientSecret: VALUE }) }),
    'an event': `event: a\n\ndata: {"refresh_token":"${VALUE}"}\n\n`,
    'a form': `a=1&access_token=${encoded}`,
    XML: `<Credentials><ns:SecretAccessKey>\n ${VALUE.replace('+', '&#43;')}\n</ns:SecretAccessKey></Credentials>`,
    'a link': `<a href="/a?b=1&amp;X-Amz-Security-Token=${encoded}">`,
    YAML: `user:\n  token: ${VALUE}\n`,
    'a multipart form': `--b\r\nContent-Disposition: form-data; name="api_key"\r\n\r\n${VALUE}\r\n--b--`,
    'a field that the config names': `{"Ticket-Id":"${VALUE}"}`,
  };
  for (const [title, body] of Object.entries(bodies)) {
    it(`is found in ${title}, wherever chunks part it`, () => {
      for (let cut = 0; cut <= body.length; cut++) {
        const { redactor, see } = recording(['ticket_id']);
        see({ kind: 'http', event: 'response', bytes: Buffer.from(body.slice(0, cut)), open: true });
        see({ kind: 'http', event: 'chunk', bytes: Buffer.from(body.slice(cut)) });
        assert.doesNotMatch(redactor.hide(`${body} ${VALUE}`), /Zq7|Rt8/, `cut at ${cut}`);
        assert.equal(redactor.hide(VALUE.slice(0, -1)), VALUE.slice(0, -1), `cut at ${cut}`);
      }
    });
  }

  it('is found in a gRPC message, as a string or as bytes', () => {
    for (const spelt of [VALUE, Buffer.from(VALUE).toString('base64')]) {
      const { redactor, see } = recording();
      const payload = toValue({ sessions: [{ accessToken: spelt }] });
      see({
        kind: 'grpc',
        event: 'recv',
        method: '/a.A/Login',
        payload,
        bytes: Buffer.from(`\n\x10${VALUE}`),
      });
      assert.equal(redactor.hide(VALUE), '${secret.ACCESS_TOKEN}');
    }
  });

  it('is left where the config exempts its name', () => {
    const { redactor, see } = recording(['!accessToken']);
    see({ kind: 'ws', event: 'recv', bytes: Buffer.from(`{"access_token":"${VALUE}"}`) });
    assert.equal(redactor.hide(VALUE), VALUE);
  });
});

describe("a credential of the program's own", () => {
  const printed = (value: string) => {
    const { redactor, see } = recording();
    see({ ...REQUEST, headers: { 'x-api-key': value } });
    return redactor.hide(value);
  };

  it('has a placeholder that is the same in every run, and another for another value', () => {
    assert.match(printed(VALUE), /^\$\{secret\.X_API_KEY#[\da-f]{4}\}$/);
    assert.equal(printed(VALUE), printed(VALUE));
    assert.notEqual(printed(VALUE), printed(VALUE.toLowerCase()));
  });

  it('cannot be worked out from that, even if every value is tried', () => {
    const all = Array.from({ length: 5000 }, (_, index) => printed(String(10_000_000 + index)));
    assert.ok(all.filter((each) => each === all[0]).length >= 10);
  });
});

describe('a compared header', () => {
  const { redactor, credentials } = recording();
  redactor.reserve(['A', 'B']);
  const cases: [string, string, string, boolean][] = [
    ['authorization', 'Bearer ${secret.X}', 'bearer ${secret.Y}', true],
    ['authorization', 'Bearer written-by-hand', 'Bearer ${secret.X}', true],
    ['authorization', 'Bearer ${secret.X}', 'Basic ${secret.X}', false],
    ['authorization', 'Bearer ${secret.X}', '${secret.X}', false],
    ['authorization', 'Bearer ${secret.X}', '', false],
    ['authorization', 'Bearer ${secret.A}', 'Bearer ${secret.B}', false],
    ['cookie', 'sid=${secret.X}; a=b', 'sid=${secret.Y}; a=b', true],
    ['cookie', 'sid=${secret.X}; a=b', 'sid=${secret.X}; a=c', false],
    ['cookie', 'sid=${secret.X}', 'auth=${secret.X}', false],
    ['key', '${secret.KEY#ab}', '${secret.KEY#cd}', false],
  ];
  for (const [name, before, after, isSame] of cases) {
    it(`${name}: "${before}" ${isSame ? 'equals' : 'differs from'} "${after}"`, () => {
      assert.equal(credentials.comparable(name, before) === credentials.comparable(name, after), isSame);
    });
  }
});

describe('a diff of two hidden values', () => {
  it('says that the new one is another', () => {
    const [before = '', after = ''] = ['a', 'b'].map((each) =>
      hidden(`is ghp_${each.repeat(36)}\n`, new Map()),
    );
    assert.deepEqual(markOtherValues([before], [after]), ['is ‹another GitHub token›\n']);
  });
});

describe('a secret that is escaped for HTML, or has its slashes escaped', () => {
  it('is hidden, except in a replay of format 1, whose fixture may hold it so', () => {
    const text = String.raw`a\/b&c a/b&amp;c`;
    const hide = (format: number) => new Redactor(new Map([['A', 'a/b&c']]), false, format).hide(text);
    assert.deepEqual([hide(1), hide(2)], [text, '${secret.A} ${secret.A}']);
  });
});
