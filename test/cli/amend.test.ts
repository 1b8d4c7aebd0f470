import assert from 'node:assert/strict';
import { answer, get, post } from '../peers/support';
import { retake } from '../support/cli';
import { shell, stdout } from '../support/fixtures';
import { TestProject } from '../support/project';

const CONFIG = JSON.stringify({
  env: { URL: '${peer.api.url}' },
  peers: { api: { protocol: 'http', ignore: ['nonce'], matchHeaders: ['x-v'] } },
});
const sends = (json: string) => `curl -s -d '${json}' $URL/a`;

function projectOf(fixtures: Record<string, string>): TestProject {
  const files = Object.entries(fixtures).map(([name, text]) => [`${name}.session.json`, text] as const);
  return TestProject.create({ 'retake.jsonc': CONFIG, ...Object.fromEntries(files) });
}

describe('retake amend', () => {
  const fixtures = {
    added: shell(
      sends('{"a":1,"fee":48,"nonce":2}'),
      post({ json: { a: 1, nonce: 1 } }),
      answer('ok'),
      stdout('ok'),
    )
      .replace('"a": 1,', '"a": 1.0, // kept')
      .replaceAll('\n', '\r\n'),
    changed: shell(sends('{"fee":5,"l":[1]}'), post({ json: { gone: {}, fee: 4, l: [1, 2] } }), answer('')),
    query: shell(
      'curl -s -H x-v:2 $URL/a?n=2',
      get('/a?n=1', { headers: { 'X-V': '1', accept: 'old' } }),
      answer(''),
    ),
    passing: shell('true'),
  };

  it('shows each field once, warns, and writes nothing unasked', async () => {
    const project = projectOf(fixtures);
    const { status, stdout: preview, stderr } = await retake(project, ['amend']);
    assert.match(
      preview,
      /^POST \/a: json\.fee \(2 fixtures\)\n {2}added\.session\.json: \(absent\) → 48\n {2}changed\.session\.json: 4 → 5\n/,
    );
    assert.match(stderr, /responses stay as recorded[^]*Pass --yes/);
    assert.equal(status, 2);
    assert.equal((await retake(project, ['bless'])).status, 1);
    for (const [name, text] of Object.entries(fixtures))
      assert.equal(project.read(`${name}.session.json`), text);
  });

  it('makes the smallest edits', async () => {
    const project = projectOf(fixtures);
    const { status, stderr } = await retake(project, ['amend', '--yes']);
    assert.equal(status, 0, stderr);
    assert.deepEqual(
      Object.keys(fixtures).map((name) => project.read(`${name}.session.json`)),
      [
        fixtures.added.replace('// kept', '// kept\r\n          "fee": 48,'),
        shell(sends('{"fee":5,"l":[1]}'), post({ json: { fee: 5, l: [1] } }), answer('')),
        fixtures.query.replace('?n=1', '?n=2').replace('"X-V": "1"', '"x-v": "2"'),
        fixtures.passing,
      ],
    );
    assert.match((await retake(project, ['amend'])).stderr, /No recorded request has changed/);
  });

  it('takes verdicts from a harness, and requests from the peer', async () => {
    const old = shell(sends('{"a":1,"fee":0}'), post({ json: { a: 1 } }), answer(''));
    const project = projectOf({ a: old }).write({
      'harness.sh': 'grep -q \'"fee": 0\' "$1" || { echo "the request changed"; exit 1; }\ncp "$2" "$1"\n',
    });
    const command = ['sh', 'harness.sh', '${retake.fixture}', 'rewritten'];
    project.write({
      'retake.jsonc': JSON.stringify({ ...(JSON.parse(CONFIG) as object), harness: { command } }),
    });
    const amended = shell(sends('{"a":1,"fee":0}'), post({ json: { a: 1, fee: 0 } }), answer(''));

    project.write({
      rewritten: amended
        .replace('"kind": "http"', '"kind": "exit"')
        .replace(/"event": "request"/, '"code": 1'),
    });
    assert.notEqual((await retake(project, ['amend', '--yes'])).status, 0);
    assert.equal(project.read('a.session.json'), old);

    project.write({ rewritten: amended });
    const { status, stderr } = await retake(project, ['amend', '--yes']);
    assert.equal(status, 0, stderr);
    assert.equal(project.read('a.session.json'), amended);
  });

  it('refuses a new call, a missing one, another outcome and other text', async () => {
    const old = [post({ json: { a: 1 } }), answer('')];
    const refused = {
      call: shell(`${sends('{"a":2}')}; curl -s $URL/b >/dev/null`, ...old),
      missing: shell(sends('{"a":2}'), ...old, get('/b'), answer('')),
      outcome: shell(`${sends('{"a":2}')}; exit 1`, ...old),
      text: shell(`${sends('{"a":2}')}; echo new`, ...old),
    };
    const project = projectOf(refused);
    const { status, stderr } = await retake(project, ['amend', '--yes']);
    assert.equal(status, 1);
    assert.match(
      stderr,
      /call\.session.*now calls GET \/b.*\n.*missing\.session.*never made.*\n.*outcome\.session.*now exits 1/,
    );
    assert.match(stderr, /text\.session\.json: with the new requests it is changed.*--allow-changed/);
    for (const [name, text] of Object.entries(refused))
      assert.equal(project.read(`${name}.session.json`), text);

    assert.equal(
      (await retake(project, ['amend', 'text.session.json', '--yes', '--allow-changed'])).status,
      0,
    );
    assert.equal(project.read('text.session.json'), refused.text.replace('"a": 1', '"a": 2'));
  });
});
