import { checkCases, type Case } from '../../support/cases';
import { exit, shellWith, stdout, story } from '../../support/fixtures';
import { needsProgram } from '../../support/needs';
import { answer, get, http } from '../support';

const at = (origin: string, path = '/a') => get(path, { origin });
const API = 'https://api.test';

describe('a replay behind the proxy', () => {
  before(function () {
    needsProgram(this, 'curl', '--version');
  });

  describe('with no config', () => {
    checkCases({
      'passes with an origin in any spelling': [
        story(`curl -s ${API}/a`, at('https://API.test:443'), answer('ok'), stdout('ok')),
        'passed',
      ],
      'serves an address that is no name': [
        story('curl -s https://192.0.2.1/a', at('https://192.0.2.1'), answer('ok'), stdout('ok')),
        'passed',
      ],
      'diverges for another host': [
        story('curl -s https://staging.test/a', at(API), answer('')),
        'diverged',
        /^now calls GET https:\/\/staging\.test\/a, which was not recorded/,
      ],
      'diverges if TLS is dropped': [
        story('curl -s http://api.test/a', at(API), answer('')),
        'diverged',
        /^now calls GET http:\/\/api\.test\/a/,
      ],
      'diverges for another field': [
        story(`curl -s ${API}/a?b=1`, at(API), answer('')),
        'diverged',
        /^the request to GET https:\/\/api\.test\/a changed: query\.b/,
      ],
      'keeps the order across hosts': [
        story(`curl -s https://b.test/a ${API}/a`, at(API), answer(''), at('https://b.test'), answer('')),
        'diverged',
        /before GET https:\/\/api\.test\/a, which was recorded first/,
      ],
      'refuses any call of a fixture that had none': [
        shellWith({ format: 2, proxy: true }, `curl -s ${API}/a >/dev/null`),
        'diverged',
        /which was not recorded/,
      ],
      'follows a redirect to another host': [
        story(
          `curl -sL ${API}/a`,
          at(API),
          http('response', { status: 302, headers: { location: 'https://cdn.test/a' } }),
          at('https://cdn.test'),
          answer('see https://docs.test/'),
          stdout('see https://docs.test/'),
        ),
        'passed',
      ],
      'resets a connection': [
        story(`curl -s ${API}/a`, at(API), http('reset'), exit({ code: 56 })),
        'passed',
      ],
      'keeps a cookie that has lapsed since': [
        shellWith(
          { format: 2, clock_start_unix: 1_000_000_000 },
          `curl -s -c jar ${API}/a ${API}/b`,
          at(API),
          answer('', { headers: { 'set-cookie': 'lang=no; Expires=Sat, 01 Jan 2005 00:00:00 GMT' } }),
          get('/b', { origin: API, headers: { cookie: 'lang=no' } }),
          answer(''),
        ),
        'passed',
      ],
      'names the rule for a field that varies': [
        story(`curl -s ${API}/a?n=$$`, at(API, '/a?n=0'), answer('')),
        'unstable',
        /Add "proxy": \{"ignore": \["query\.n"\]\} to the config/,
      ],
      'says that a client has its own authorities': [
        story(`unset SSL_CERT_FILE CURL_CA_BUNDLE; curl -s ${API}/a`, at(API), answer('')),
        'errored',
        /rejected the proxy's certificate for https:\/\/api\.test\. If it pins certificates/,
      ],
      'says that a client speaks no HTTP': [
        shellWith({ format: 2, proxy: true }, `node -e "net.connect(5432, 'db.test').end('\\0\\0\\0')"`),
        'errored',
        /did not speak HTTP\/1\.1 to db\.test:5432/,
      ],
      'says that a client speaks only HTTP/2': [
        shellWith({ format: 2, proxy: true }, `node -e "http2.connect('${API}').on('error', () => {})"`),
        'errored',
        /offered https:\/\/api\.test no HTTP\/1\.1/,
      ],
      ...Object.fromEntries(
        [1, 8_000_000_000].map((clock_start_unix): [string, Case] => [
          `is trusted under a clock at ${clock_start_unix}`,
          [
            shellWith(
              { format: 2, clock: 'frozen', clock_start_unix },
              `curl -sS ${API}/a`,
              at(API),
              answer(''),
            ),
            'passed',
          ],
        ]),
      ),
      'refuses a request for another host than its tunnel is for': [
        story(`curl -s -H 'Host: b.test' ${API}/a`, at(API), answer('')),
        'errored',
        /asked it for the host b\.test/,
      ],
      'refuses a request for another host than its URL names': [
        story(`curl -s -H 'Host: b.test' http://api.test/a`, at('http://api.test'), answer('')),
        'errored',
        /asked it for the host b\.test/,
      ],
      'gets the calls of a Node worker that has variables of its own': [
        story(
          `node -e "new worker_threads.Worker('require(\\'https\\').get(\\'${API}/a\\', (r) => r.resume())', { eval: true, env: {} })"`,
          at(API),
          answer(''),
        ),
        'passed',
      ],
      'refuses an origin with a path': [story('true', at(`${API}/v1`)), 'errored', /a scheme and a host/],
      'refuses an origin with a peer': [
        story('true', get('/a', { origin: API, peer: 'api' })),
        'errored',
        /Remove "peer" or "origin"/,
      ],
      'refuses its placeholder in a fixture that has no proxy': [
        story('echo ${retake.proxy}'),
        'errored',
        /needs the proxy/,
      ],
    });
  });

  describe('with rules in the config', () => {
    checkCases(
      {
        'goes by them': [
          story(
            `curl -s https://b.test/a ${API}/a?n=$$`,
            at(API),
            answer(''),
            at('https://b.test'),
            answer(''),
          ),
          'passed',
        ],
        'is behind it with no origin': [story(`curl -s ${API}/a`), 'diverged', /which was not recorded/],
        'may opt out': [shellWith({ format: 2, proxy: false }, 'test -z "$HTTPS_PROXY"'), 'passed'],
      },
      { config: { proxy: { order: 'any', ignore: ['query.n'] } } },
    );
  });
});
