import assert from 'node:assert/strict';
import { X509Certificate } from 'node:crypto';
import { createAuthority, loopbackCertificate } from '../../../src/peers/certificate';
import { ruleFor } from '../../../src/peers/proxy/addresses';
import { outerProxyFor } from '../../../src/peers/proxy/outer-proxy';

describe('the rule for a host', () => {
  const hosts = { '*': 'block', '*.a.test': 'allow', 'x.a.test': 'block', 'b.test:8443': 'allow' } as const;
  for (const [url, rule] of Object.entries({
    'https://deep.w.a.test': 'allow',
    'https://X.a.test.': 'block',
    'https://a.test': 'block',
    'https://w.a.test.other.test': 'block',
    'https://w.axtest': 'block',
    'https://b.test:8443': 'allow',
    'https://b.test': 'block',
  }))
    it(`is "${rule}" for ${url}`, () => assert.equal(ruleFor(new URL(url), hosts), rule));
});

describe('the outer proxy', () => {
  const variableFor = (url: string, env: NodeJS.ProcessEnv) => outerProxyFor(new URL(url), env)?.variable;

  it('goes by the scheme, and prefers lower case', () => {
    const env = { HTTPS_PROXY: 'a.test:1', https_proxy: 'b.test:1', ALL_PROXY: 'c.test:1', http_proxy: '' };
    assert.equal(variableFor('wss://api.test', env), 'https_proxy');
    assert.equal(variableFor('http://api.test', env), 'ALL_PROXY');
    assert.equal(variableFor('http://localhost', env), undefined);
  });

  for (const [NO_PROXY, url, isDirect] of [
    ['*', 'https://api.test', true],
    ['other.test, api.test', 'https://v2.api.test', true],
    ['.api.test', 'https://api.test', true],
    ['api.test', 'https://myapi.test', false],
    ['api.test:443', 'https://api.test', true],
    ['api.test:8443', 'https://api.test', false],
    ['192.0.2.0/24', 'https://192.0.2.7', true],
    ['192.0.2.0/24,junk/8', 'https://api.test', false],
    ['2001:db8::1', 'https://[2001:db8::1]', true],
  ] as const)
    it(`is ${isDirect ? 'not ' : ''}used for ${url} under NO_PROXY=${NO_PROXY}`, () =>
      assert.equal(variableFor(url, { HTTPS_PROXY: 'a.test:1', NO_PROXY }) === undefined, isDirect));
});

describe('a certificate', () => {
  it('names its host, and is signed by its authority alone', () => {
    const [authority, other] = [createAuthority(), createAuthority()];
    const read = ({ cert }: { cert: string }) => new X509Certificate(cert);
    const name = `${'long.'.repeat(40)}test`;
    assert.equal(read(authority.issue(name)).checkHost(name), name);
    for (const address of ['192.0.2.1', '2001:db8::1', '2001:db8::', '2001:db8:1:2:3:4:5:6'])
      assert.equal(read(authority.issue(address)).checkIP(address), address);
    assert.ok(read(authority.issue(name)).verify(read(authority).publicKey));
    assert.ok(!read(other.issue(name)).verify(read(authority).publicKey));
    assert.ok(!read(authority.issue(name)).ca);
  });

  it('is valid whatever time a program is told', () => {
    const authority = createAuthority();
    for (const { cert } of [authority, authority.issue('a.test'), loopbackCertificate()]) {
      const { validFrom, validTo } = new X509Certificate(cert);
      assert.deepEqual([Date.parse(validFrom), new Date(validTo).getUTCFullYear()], [0, 9999]);
    }
  });
});
