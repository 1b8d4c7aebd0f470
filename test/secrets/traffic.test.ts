import assert from 'node:assert/strict';
import { labProject, record as recordGrpc } from '../peers/grpc/lab';
import { startLab } from '../peers/grpc/server';
import { assertAllPass, serverOf, withUpstream } from '../peers/support';
import { resultFor, retake, retakeJson } from '../support/cli';
import { needsProgram } from '../support/needs';
import type { TestProject } from '../support/project';

interface Case {
  /** The program. `@…|…@` is its text when it is recorded, and then when it has changed. */
  script: string;
  /** Of the changed program. */
  verdict?: string;
  stored?: RegExp;
  said?: RegExp;
  args?: string[];
  /** A bless would store a credential. */
  refused?: true;
}

const CLAIMS = ['{"alg":"HS256"}', '{"sub":"zoe"}']
  .map((part) => Buffer.from(part).toString('base64url'))
  .join('.');
const field = (name: string) => `sed 's/.*"${name}":"\\([^"]*\\)".*/\\1/'`;

const CASES: Record<string, Case> = {
  'a key that names a file': {
    script: 'n=@a/b|c/d@.txt; echo deleting $n; curl -sX DELETE "$URL/kv?key=$n"',
    verdict: 'diverged',
    stored: /deleting a\/b\.txt[^]*key=a\/b\.txt|key=a\/b\.txt[^]*deleting a\/b\.txt/,
  },
  'a cookie that names a region': {
    script: 'r=@eu-west-1|us-east-2@; echo $r; curl -s -b region=$r $URL',
    verdict: 'diverged',
    stored: /region=eu-west-1/,
  },
  'a key that may be a secret, or a record': {
    script: 'curl -sX DELETE "$URL/kv?key=hush-@7f3a9c1e|2b8d4e6f@"',
    verdict: 'diverged',
    said: /the query key "key" of DELETE \/kv, as \$\{secret\.KEY\}[^]*"!key"/,
  },
  'a printed credential that the program holds': {
    script: 't=hush-@first|other@-token; echo using $t; curl -s -H "Authorization: Bearer $t" $URL',
    verdict: 'changed',
    said: /the header "authorization" of GET \//,
  },
  'one that it prints, and no longer sends': {
    script: 't=hush-kept-token; echo "using $t."; curl -s @-H x-api-key:$t|@ $URL',
    verdict: 'changed',
    refused: true,
  },
  'one that it does not print': {
    script: 'curl -s -d "client_secret=hush-@first|other@-one" "$URL/echo?api_key=hush-@first|other@-two"',
    verdict: 'passed',
  },
  'two of its own under one name': {
    script:
      'for t in hush-token-one hush-token-two; do curl -s -H "x-api-key: $t" $URL; done; echo hush-token-@one|two@',
    verdict: 'changed',
  },
  'a login that is encoded from an argument, and printed': {
    script: 'curl -sv -u @me|you@:$1 $URL 2>&1 | grep -i authorization',
    args: ['hush-password'],
    verdict: 'changed',
  },
  'another scheme': {
    script: 'curl -s -H "Authorization: @Bearer|Basic@ hush-token" $URL',
    verdict: 'diverged',
  },
  'two issued tokens, of which it prints one': {
    script: `a=$(curl -s $URL/token | ${field('access_token')}); b=$(curl -s $URL/token | ${field('access_token')}); echo $@a|b@`,
    verdict: 'changed',
    stored: /ACCESS_TOKEN\}[^]*ACCESS_TOKEN_2\}/,
  },
  'an issued token, sent in place of another': {
    script: `curl -s -H "Authorization: Bearer $(curl -s $URL/token | sed 's/.*"@access|refresh@_token":"\\([^"]*\\)".*/\\1/')" $URL`,
    verdict: 'diverged',
    stored: /Bearer \$\{secret\.ACCESS_TOKEN\}/,
  },
  'a signed token whose claims it reads': {
    script: `t=$(curl -s $URL/token | ${field('id_token')}); node -p 'Buffer.from(process.argv[1].split(".")[1], "base64") + ""' $t; curl -s -H "Authorization: Bearer $t" $URL`,
    stored: /zoe/,
  },
  "a cloud's session keys": { script: 'curl -s $URL/sts', stored: /SECRET_ACCESS_KEY/ },
  'a token of a well-known kind, under any name': { script: 'curl -s $URL/app', said: /allowCredentials/ },
  'cookies that it prints': {
    script: 'curl -s -c jar $URL/cookies; cut -sf6,7 jar | sort; curl -s -b jar $URL',
    stored: /lang=en/,
  },
  'a cookie that it takes out of its quotes and escapes': {
    script: `curl -si $URL/quoted | grep sid= | tr -d '"' | sed s/%3A/:/`,
    stored: /sid=\\"\$\{secret\.COOKIE_SID\}\\"/,
  },
  'a cookie that repeats what it sent': {
    script: 'curl -s -c jar $URL/remember/x7Kq92Lm4Pz; curl -s -b jar $URL; echo x7Kq92Lm4Pz',
    stored: /who=x7Kq92Lm4Pz/,
  },
  'an issued number, which it parses and sends': {
    script: `curl -s -H "Authorization: Bearer $(curl -s $URL/number | node -p 'JSON.parse(fs.readFileSync(0)).access_token')" $URL`,
    stored: /access_token\\":\$\{secret\.ACCESS_TOKEN\}[^]*Bearer \$\{secret\.ACCESS_TOKEN\}/,
  },
  'a password that is a number': {
    script: `curl -s -d '{"password":482913}' $URL/echo`,
    stored: /^(?![^]*482913\})/,
  },
  'one that comes back escaped': {
    script: `curl -s -H 'x-api-key: hush/a+b&c' $URL; printf '%s ' 'hush\\/a+b&c' 'hush/a+b&amp;c' 'hush/a\\u002Bb\\u0026c'`,
  },
  'the password of a link in an answer': {
    script: 'curl -s $URL/database',
    stored: /app:\$\{secret\.URL_SECRET\}@db/,
  },
  'an id that it has, and that an answer lists': {
    script: 'curl -s -d PROJ-1234 $URL/echo; curl -s "$URL?key=PROJ-@1234|1235@"',
    verdict: 'diverged',
    stored: /key=PROJ-1234/,
  },
  'a secret that only the command names': {
    script: 'true',
    args: ['--token', '9f8e7d6c5b4a3928'],
    said: /peer "api" got no call[^]*value for "token" is stored as it was typed/,
  },
};

function upstream() {
  let issued = 0;
  return serverOf(({ url = '' }, response, body) => {
    const [, route, rest] = url.split(/[/?]/);
    if (route === 'cookies') response.setHeader('set-cookie', ['lang=en', 'sid=hush12', 'region=eu-west-1']);
    if (route === 'quoted') response.setHeader('set-cookie', 'sid="s%3Ahush-quoted"');
    if (route === 'remember') response.setHeader('set-cookie', `who=${rest ?? ''}; Path=/`);
    const answers: Record<string, string> = {
      token: JSON.stringify({
        access_token: `hush-access-${++issued}`,
        refresh_token: `hush-refresh-${issued}`,
        id_token: `${CLAIMS}.hush-signature-of-it`,
      }),
      sts: `<R><AccessKeyId>ASIA${'HUSH'.repeat(4)}</AccessKeyId><SecretAccessKey>hush/secret+key</SecretAccessKey><SessionToken>hush/session==</SessionToken></R>`,
      number: '{"access_token":918273645546}',
      database: '{"url":"postgres://app:hush-4f9a2c@db.test/app"}',
      app: `{"value":"ghs_${'hush'.repeat(9)}"}`,
      echo: `${url} ${body.toString()}`,
    };
    response.end(answers[route ?? ''] ?? '');
  });
}

describe('hiding a credential', () => {
  const cases = Object.entries(CASES).map(([title, each], index) => ({
    title,
    ...each,
    file: `${index}.session.json`,
  }));
  const scripts = (side: '$1' | '$2') =>
    Object.fromEntries(
      cases.map(({ script }, index) => [`${index}.sh`, script.replace(/@(.*?)\|(.*?)@/g, side)]),
    );
  const said: string[] = [];
  let project: TestProject;

  before(async function () {
    needsProgram(this, 'curl', '--version');
    const settings = { peer: { matchHeaders: ['!x-api-key'] }, files: scripts('$1') };
    project = await withUpstream(upstream(), settings, async (made) => {
      for (const [index, { file, args = [] }] of cases.entries()) {
        const { status, stderr } = await retake(made, ['record', file, '--', 'sh', `${index}.sh`, ...args]);
        assert.equal(status, 0, stderr);
        said.push(stderr);
      }
    });
  });

  it('lets an unchanged program pass, with no warning', async () => {
    await assertAllPass(project, cases.length);
    assert.doesNotMatch(JSON.stringify(await retake(project, ['run'])), /warning/i);
  });

  it('keeps a value that only the command names out of an export', async () => {
    const { stdout } = await retake(project, ['export', cases.at(-1)?.file ?? '', '--format', 'cast']);
    assert.match(stdout, /--token/);
    assert.doesNotMatch(stdout, /9f8e/);
  });

  describe('after a change', () => {
    let report: Awaited<ReturnType<typeof retakeJson>>;
    before(async () => {
      report = await retakeJson(project.write(scripts('$2')), ['run']);
    });

    for (const [index, { title, file, verdict = 'passed', stored, said: says }] of cases.entries()) {
      it(`${title}: ${verdict}`, () => {
        const result = resultFor(report, file);
        assert.equal(result.verdict, verdict, `${result.reason}\n${result.diff}`);
        assert.doesNotMatch([project.read(file), said[index], JSON.stringify(result)].join(), /hush/i);
        if (stored) assert.match(project.read(file), stored);
        if (says) assert.match(said[index] ?? '', says);
      });
    }

    it('cannot be blessed where that would store it', async () => {
      const file = cases.find(({ refused }) => refused)?.file ?? '';
      const { refusal } = resultFor(await retakeJson(project, ['bless', file]), file);
      assert.match(refusal ?? '', /holds the value of the secret X_API_KEY/);
    });

    it('can be blessed, which lasts', async () => {
      const files = cases
        .filter(({ verdict, refused }) => verdict === 'changed' && !refused)
        .map(({ file }) => file);
      assert.equal((await retake(project, ['bless', ...files])).status, 0);
      assert.equal((await retake(project, ['run', ...files])).status, 0);
      assert.doesNotMatch(files.map((file) => project.read(file)).join(), /hush/);
    });
  });

  it('in a format 1 fixture still passes, with a warning', async () => {
    const event = (kind: string, data: object) => ({ kind, data });
    const fixture = {
      metadata: { format: 1, args: ['sh', '${retake.root}/0.sh'] },
      events: [
        event('stdout', { lines: ['deleting ${secret.KEY}\n'] }),
        event('http', { event: 'request', method: 'DELETE', path: '/kv?key=${secret.KEY}' }),
        event('http', { event: 'response', status: 200 }),
        event('exit', { code: 0 }),
      ].map((each) => ({ time_ms: 0, ...each })),
    };
    project.write({ 'old/a.json': JSON.stringify(fixture) });
    project.write({ '0.sh': 'echo deleting a/long.txt; curl -sX DELETE "$URL/kv?key=a/long.txt"' });
    const { status, stdout, stderr } = await retake(project, ['run', 'old/a.json']);
    assert.equal(status, 0, stdout);
    assert.match(stdout + stderr, /\$\{secret\.KEY\} was not checked/);
  });
});

describe('a credential in a gRPC message', () => {
  it('is not stored, and the replay passes', async () => {
    const server = await startLab();
    const project = labProject({ upstream: server.address, protos: ['lab.proto'], credentials: ['text'] });
    const note = `0a0a${Buffer.from('hush-token').toString('hex')}`;
    const steps = ['call:Echo', `send:${note}`, 'end', 'status'];
    const { text } = await recordGrpc(project, 'a', ['client', ...steps]).finally(() => server.stop());
    assert.match(text, /"text": "\$\{secret\.TEXT\}"/);
    assert.doesNotMatch(text, /hush/);
    await assertAllPass(project, 1);
  });
});
