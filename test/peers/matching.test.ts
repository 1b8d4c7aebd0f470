import { checkCases, type Case } from '../support/cases';
import { event, exit, shell, shellWith, stdout, type EventJson } from '../support/fixtures';
import { needsProgram } from '../support/needs';
import { answer, get, http, post } from './support';

const peers = {
  api: {
    protocol: 'http',
    ignore: ['nonce', 'query.ts', 'items.*.at', 'method', 'path', 'json'],
    matchHeaders: ['X-Version', 'authorization'],
  },
};
const config = { env: { URL: '${peer.api.url}' }, peers };
const OK = answer('');

/** The output is the same whatever the peer answers, so only traffic can fail these. */
function quiet(args: string, events: EventJson[], verdict: string, says?: RegExp): Case {
  const calls = args.split(' ; ').map((each) => `curl -s ${each} >/dev/null; `);
  return [shell(`${calls.join('')}true`, ...events), verdict, says];
}

function posts(sent: string, recorded: string, verdict: string, says?: RegExp): Case {
  const [fixture] = quiet(`-d '${sent}' $URL/a`, [post({ json: 'JSON' }), OK], verdict);
  return [fixture.toString().replace('"JSON"', recorded), verdict, says];
}

describe('requests to a peer', () => {
  before(function () {
    needsProgram(this, 'curl', '--version');
  });

  describe('in strict order', () => {
    const [A, B] = [
      [get('/a'), OK],
      [get('/b'), OK],
    ];
    checkCases(
      {
        'the same': quiet('$URL/a ; $URL/b', [...A, ...B], 'passed'),
        'one extra': quiet(
          '$URL/a ; $URL/b',
          A,
          'diverged',
          /now calls GET \/b, which was not recorded[^]*- path: "\/a"\n\+ path: "\/b"/,
        ),
        'one with nothing recorded': quiet('$URL/a', [], 'diverged', /now calls GET \/a, which/),
        'one repeated': quiet('$URL/a ; $URL/a', A, 'diverged', /GET \/a more often than recorded/),
        'one missing': quiet('$URL/a', [...A, ...B], 'diverged', /recorded call GET \/b was never made/),
        'two swapped': quiet('$URL/b ; $URL/a', [...A, ...B], 'diverged', /calls GET \/b before GET \/a/),
        'two swapped that overlapped': quiet(
          '$URL/b ; $URL/a',
          [get('/a', { id: 1 }), get('/b', { id: 2 }), answer('', { id: 1 }), answer('', { id: 2 })],
          'passed',
        ),
        'another method': quiet('-X DELETE $URL/a', A, 'diverged', /now calls DELETE \/a/),
        'an extra one sent just before the program exits': [
          shell(`bash -c 'printf "GET /bye HTTP/1.1\\r\\n\\r\\n" >/dev/tcp/127.0.0.1/\${peer.api.port}'`),
          'diverged',
          /now calls GET \/bye/,
        ],
        'a wrong one that the program retries for ever': [
          shell('until curl -sf $URL/b; do sleep 0.1; done', ...A),
          'diverged',
          /now calls GET \/b/,
        ],
        'a wrong one in setup': [
          shellWith({ setup: [['curl', '-f', '${peer.api.url}/b']] }, 'true', ...A),
          'diverged',
          /GET \/b/,
        ],
        'a failure before the call, which is named first': [shell('exit 3', ...A), 'diverged', /now exits 3/],
        'identical ones, answered in order': [
          shell('curl -s $URL/a $URL/a', get('/a'), answer('1'), get('/a'), answer('2'), stdout('12')),
          'passed',
        ],
        'a query in another order': quiet('"$URL/a?y=2&x=%31"', [get('/a?x=1&y=2'), OK], 'passed'),
        'another query': quiet(
          '$URL/a?x=2',
          [get('/a?x=1'), OK],
          'diverged',
          /changed: query\.x\n- query\.x: "1"\n\+ query\.x: "2"/,
        ),
        'other bytes in a query': quiet('$URL/a?x=%fe', [get('/a?x=%ff'), OK], 'diverged'),
        'an ignored query key': quiet('$URL/a?ts=2', [get('/a'), OK], 'passed'),
        'any credential in a query': quiet('$URL/a?key=other', [get('/a?key=${secret.KEY}'), OK], 'passed'),
        'a credential gone from a query': quiet('$URL/a', [get('/a?key=${secret.KEY}'), OK], 'diverged'),
        'a header that is not listed': quiet(
          '-H "x-other: 2" $URL/a',
          [get('/a', { headers: { 'x-other': '1' } }), OK],
          'passed',
        ),
        'a header that is listed': quiet(
          '-H "x-version: 2" $URL/a',
          [get('/a', { headers: { 'X-Version': '1' } }), OK],
          'diverged',
          /headers\.x-version/,
        ),
        'a listed credential with another value': quiet(
          '-u a:b $URL/a',
          [get('/a', { headers: { authorization: 'x' } }), OK],
          'passed',
        ),
        'a listed credential gone': quiet(
          '$URL/a',
          [get('/a', { headers: { authorization: 'x' } }), OK],
          'diverged',
        ),
        'JSON spelt otherwise': posts(
          '{ "b":[1.0,1e2], "a":"\\u0041" }',
          '{"a": "A", "b": [1, 100]}',
          'passed',
        ),
        'a big integer off by one': posts(
          '{"n":9007199254740993}',
          '{"n": 9007199254740992}',
          'diverged',
          /- json\.n: 9007199254740992\n\+ json\.n: 9007199254740993/,
        ),
        'a number that became a string': posts('{"n":"1"}', '{"n": 1}', 'diverged'),
        'null for an absent field': posts('{"n":null}', '{}', 'diverged', /\+ json\.n: null/),
        'a field named __proto__': posts('{"__proto__":2}', '{"__proto__": 1}', 'diverged'),
        'a longer list': posts('{"l":[1,2]}', '{"l": [1]}', 'diverged', /\+ json\.l\[1\]: 2/),
        'ignored fields': posts(
          '{"m":{"nonce":2},"items":[{"at":2}]}',
          '{"m": {"nonce": 1}, "items": [{"at": 1}]}',
          'passed',
        ),
        'a field whose name is ignored only elsewhere': posts('{"at":2}', '{"at": 1}', 'diverged'),
        'an ignored field that is named like a part of the request': posts(
          '{"path":2}',
          '{"path": 1}',
          'passed',
        ),
        'another text body': quiet('-d two $URL/a', [post({ text: 'one' }), OK], 'diverged', /text\[0\]/),
        'a masked value': [
          shellWith(
            { masks: ['uuid', { pattern: '"at":\\d+' }] },
            `curl -s -d '{"id":"x-11111111-1111-1111-1111-111111111111","at":2}' $URL/a`,
            post({ json: { id: 'x-22222222-2222-2222-2222-222222222222', at: 1 } }),
            OK,
          ),
          'passed',
        ],
        'the scratch folder in a body': quiet(
          '-d "$PWD" $URL/a',
          [post({ text: '${retake.work}' }), OK],
          'passed',
        ),
      },
      { config },
    );
  });

  describe('with "order": "any"', () => {
    const both = [get('/a'), answer('A'), get('/b'), answer('B')];
    checkCases(
      {
        swapped: [shell('curl -s $URL/b $URL/a', ...both, stdout('BA')), 'passed'],
        'one missing': quiet('$URL/b', both, 'diverged', /GET \/a was never made/),
        'the nearest of two': quiet(
          '"$URL/a?x=2&y=9"',
          [get('/a?x=1&y=1'), OK, get('/a?x=2&y=2'), OK],
          'diverged',
          /changed: query\.y\n- query\.y: "2"/,
        ),
      },
      { config: { ...config, peers: { api: { protocol: 'http', order: 'any' } } } },
    );
  });

  describe('answers written by hand', () => {
    const interrupt = event('signal', { signal: 'interrupt' }, 60_000);
    checkCases(
      {
        'a 429, then the retry': [
          shell(
            'curl -sf --retry 1 $URL/a',
            get('/a'),
            http('response', { status: 429, headers: { 'retry-after': '1' } }),
            get('/a'),
            answer('ok'),
            stdout('ok'),
          ),
          'passed',
        ],
        'a reset': [shell('curl -s $URL/a', get('/a'), http('reset'), exit({ code: 56 })), 'passed'],
        'a cut stream': [
          shell('curl -s $URL/a', get('/a'), answer('ha'), http('cut'), stdout('ha'), exit({ code: 18 })),
          'passed',
        ],
        'a link to the peer': [
          shell(
            'curl -sL $URL/a',
            get('/a'),
            http('response', { status: 302, headers: { location: '${peer.api.url}/b' } }),
            get('/b'),
            answer('${peer.api.address}'),
            stdout('${peer.api.address}'),
          ),
          'passed',
        ],
        'a stream that a signal ends, long after': [
          shell(
            'exec curl -sN $URL/a',
            get('/a'),
            answer('1\n'),
            http('chunk', { text: '2\n', open: true }, 50_000),
            stdout('1\n2\n'),
            interrupt,
            exit({ signal: 'SIGINT' }),
          ),
          'passed',
        ],
        'a chunk that waits for a later request': [
          shell(
            'curl -sN $URL/events | { read a; echo $a; echo posting; curl -s -d 1 $URL/a; cat; }',
            get('/events', { id: 1 }),
            answer('open\n', { id: 1 }),
            post({ id: 2, text: '1' }),
            answer('', { id: 2 }),
            http('chunk', { id: 1, text: 'got\n' }),
            stdout('open\nposting\ngot\n'),
          ),
          'passed',
        ],
        'a response to nothing': [
          shell('true', OK),
          'errored',
          /:\d+: this "response" belongs to no request/,
        ],
        'two responses': [shell('true', get('/a'), OK, OK), 'errored', /second to one request/],
        'a misspelt key': [
          shell('true', get('/a'), http('response', { status: 200, body: 'x' })),
          'errored',
          /body" is not a known key/,
        ],
        'a header with a line break': [
          shell('true', get('/a'), answer('', { headers: { a: 'b\r\nc: d' } })),
          'errored',
          /no header can/,
        ],
        'an unknown peer': [shell('true', get('/a', { peer: 'web' }), OK), 'errored', /peer named "web"/],
        'a certificate without TLS': [shell(": '${peer.api.cert}'"), 'errored', /Set "tls": true/],
      },
      { config },
    );
  });
});
