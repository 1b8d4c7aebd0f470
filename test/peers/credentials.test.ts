import assert from 'node:assert/strict';
import { readdirSync } from 'node:fs';
import { retake } from '../support/cli';
import { needsProgram } from '../support/needs';
import type { TestProject } from '../support/project';
import { assertAllPass, record, serverOf, storedTraffic, withUpstream } from './support';

const SCRIPT = `
token=$(curl -si -c jar $URL/login | tee login | tail -n1); cat login
curl -s -b jar -H "Authorization: Bearer $token" -H "x-tenant-pin: hush-pin-1" -H "x-api-key: $KEY" "$URL/me?api_key=hush-query%2F1&key=shown"
echo " \${WORD:-one} $KEY"`;

describe('credentials in traffic', () => {
  let project: TestProject;
  const seen: string[] = [];
  const said: string[] = [];
  const live = { env: { KEY: 'hush-listed-1' } };

  before(async function () {
    needsProgram(this, 'curl', '--version');
    const server = serverOf(({ url = '', headers }, response) => {
      const echo = [
        headers.authorization,
        headers.cookie,
        headers['x-api-key'],
        headers['x-tenant-pin'],
        url,
      ];
      seen.push(echo.join());
      if (url === '/login') response.setHeader('set-cookie', 'sid=hush-cookie-1; Path=/').end('hush-token-1');
      // In two chunks that part within a value.
      else response.write(echo.join().slice(0, 12), () => response.end(echo.join().slice(12)));
    });
    const settings = {
      peer: { credentials: ['X-Tenant-Pin', '!key'] },
      config: { secrets: ['KEY'] },
      files: { 'me.sh': SCRIPT },
    };
    project = await withUpstream(server, settings, async (made) => {
      await record(made, 'me', ['sh', 'me.sh'], live);
      await retake(
        made,
        ['record', 'inline/', '--', 'curl', '-s', '-u', 'me:hush-password-1', '${peer.api.url}/me'],
        live,
      );
      made.replace('me.sh', ':-one', ':-two');
      said.push((await retake(made, ['record', '--again', 'me.session.json', '--yes'], live)).stderr);
      made.replace('me.sh', ':-two', ':-three');
      const { stdout, stderr, status } = await retake(made, ['bless', '--json'], live);
      assert.equal(status, 0, stdout);
      said.push(stdout, stderr);
    });
  });

  it('reach the upstream', () => {
    assert.equal(
      seen[1],
      'Bearer hush-token-1,sid=hush-cookie-1,hush-listed-1,hush-pin-1,/me?api_key=hush-query%2F1&key=shown',
    );
  });

  it('are in no file, name or report after record, record again and bless', () => {
    const [inline = ''] = readdirSync(project.path('inline'));
    assert.match(project.read('me.session.json'), /three/);
    for (const text of [project.read('me.session.json'), inline, project.read(`inline/${inline}`), ...said])
      assert.doesNotMatch(text, /hush|bWU6/);
  });

  it('leave what is no credential', () => {
    const [, login, me] = storedTraffic(project, 'me');
    assert.match(JSON.stringify(login), /sid=\$\{secret\.COOKIE_SID\}; Path=\//);
    assert.equal(me?.path, '/me?api_key=${secret.API_KEY}&key=shown');
  });

  it('need no real value in a replay, and match any', async () => {
    project.replace('me.sh', 'hush-pin-1', 'another-pin');
    await assertAllPass(project, 2);
  });
});

describe('a credential', () => {
  const echo = () => serverOf(({ url }, response) => response.end(url?.startsWith('/echo') ? url : ''));

  before(function () {
    needsProgram(this, 'curl', '--version');
  });

  it('is taken out of the command however it is spelt, and however short', async () => {
    const calls = [
      'curl -s "$URL/echo?key=hush+a/b=="',
      'curl -s "$URL/echo?token=hush1"',
      'key=hush-scheme; curl -s -H "Authorization: ApiKey $key" -H "X-Api-Key: hush2" $URL',
      'part=hush-part; curl -s -H "Authorization: Token token=$part" $URL',
      'curl -s -u me:hush3 $URL',
      'curl -s -u hush-user:X $URL',
    ];
    const project = await withUpstream(echo(), {}, (made) =>
      record(made, 'a', ['sh', '-c', calls.join('; ')]),
    );
    assert.doesNotMatch(project.read('a.session.json'), /hush/);
    await assertAllPass(project, 1);
  });

  describe('that is in a body before it is in a header', () => {
    let project: TestProject;
    const files = { 'a.sh': 'curl -s -d pin=hush-early $URL/a; curl -s -H "x-api-key: hush-early" $URL/b' };

    before(async () => {
      project = await withUpstream(echo(), { files }, (made) => record(made, 'a', ['sh', 'a.sh']));
    });

    it('replays', () => assertAllPass(project, 1));

    it('is not written by amend', async () => {
      project.replace('a.sh', 'pin=', 'copy=hush-early -d pin=');
      const { stdout, stderr } = await retake(project, ['amend', '--yes']);
      assert.match(project.read('a.session.json'), /copy=\$\{secret\.X_API_KEY\}/);
      assert.doesNotMatch(project.read('a.session.json') + stdout + stderr, /hush/);
    });

    it('does not keep amend from the text around it', async () => {
      project.replace('a.sh', 'copy=hush-early', 'copy=hush-early.1');
      await retake(project, ['amend', '--yes']);
      assert.match(project.read('a.session.json'), /copy=\$\{secret\.X_API_KEY\}\.1/);
    });

    it('diverges if the body has another value, which is not shown', async () => {
      project.replace('a.sh', 'pin=hush-early', 'pin=hush-other');
      const { stdout } = await retake(project, ['run']);
      assert.match(stdout, /diverged[^]*POST \/a changed: form\.pin/);
      assert.doesNotMatch(stdout, /hush/);
    });
  });
});
