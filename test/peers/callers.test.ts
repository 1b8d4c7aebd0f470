import assert from 'node:assert/strict';
import { randomUUID } from 'node:crypto';
import { resultFor, retakeJson } from '../support/cli';
import { assertAllPass, record, serverOf, withUpstream } from './support';

const PROGRAM = String.raw`
login=$(curl -s -c jar $URL/login)
access=$(echo $login | cut -d\" -f4) refresh=$(echo $login | cut -d\" -f8)
as() { curl -s -H "Authorization: $1" $URL/me; }
case $1 in
  none) as "Bearer $access";;
  undefined) as "Bearer $access" ;;
  refresh) as "Bearer $access"  ;;
  region) curl -s -b 'region=eu-west-1' $URL/me;;
  session) curl -s -b jar $URL/me;;
  key) curl -s -H 'X-Api-Key: made-up-key-1' $URL/me;;
  steady)
    curl -s -b 'a=1; b=2' $URL/me
    curl -s --aws-sigv4 aws:amz:eu-west-1:s3 -u made-up-id:made-up-$$ $URL/me
    curl -s --digest -u me:made-up-password $URL/digest
    as "OAuth oauth_token=\"$access\", oauth_nonce=\"$$\", oauth_signature=\"made-up-$$\""
    as "Bearer eyJhbGciOiJIUzI1NiJ9.eyJpYXQ$$.made-up-signature-$$";;
esac
true`;

const CHANGES: Record<string, [string, string]> = {
  none: ['as "Bearer $access";;', 'as "";;'],
  undefined: ['$access" ;;', 'undefined";;'],
  refresh: ['$access"  ;;', '$refresh";;'],
  region: ['region=eu-west-1', 'region=us-east-2'],
  session: ['-b jar ', ''],
  key: ['X-Api-Key', 'X-Other'],
};

describe('who a request is made for', () => {
  it('is compared in a new recording, but for what the program signs and the order of cookies', async () => {
    const server = serverOf(({ url, headers }, response) => {
      if (url === '/digest' && !headers.authorization)
        response.writeHead(401, { 'www-authenticate': 'Digest realm="a", nonce="b", qop="auth"' }).end();
      else if (url !== '/login') response.end('ok');
      else
        response
          .writeHead(200, { 'content-type': 'application/json', 'set-cookie': `session=${randomUUID()}` })
          .end(JSON.stringify({ access_token: randomUUID(), refresh_token: randomUUID() }));
    });
    const names = [...Object.keys(CHANGES), 'steady'];
    const project = await withUpstream(server, { files: { 'a.sh': PROGRAM } }, (made) =>
      Promise.all(names.map((name) => record(made, name, ['sh', 'a.sh', name]))),
    );
    project.replace('a.sh', 'a=1; b=2', 'b=2; a=1');
    await assertAllPass(project, names.length);

    for (const [before, after] of Object.values(CHANGES)) project.replace('a.sh', before, after);
    const report = await retakeJson(project, ['run']);
    for (const name of Object.keys(CHANGES)) {
      const { verdict, reason } = resultFor(report, `${name}.session.json`);
      assert.match(`${verdict} ${reason}`, /^diverged .*changed: headers/, name);
    }
  });
});
