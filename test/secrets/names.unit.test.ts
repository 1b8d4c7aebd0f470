import assert from 'node:assert/strict';
import path from 'node:path';
import { nameFixture } from '../../src/record/naming';
import { hideInCommand, secretsInCommand } from '../../src/secrets/command';
import { likelihoodOf, seemsSecret, type Likelihood, type Position } from '../../src/secrets/names';
import { TestProject } from '../support/project';

const RANDOM = '9f8e7d6c5b4a3928';

describe('a named value', () => {
  const cases: [Position, Likelihood, string][] = [
    ['parameter', 'ordinary', 'key=a/b.txt key=users/42/profile key=customer_name key=user:42 token=ETH'],
    [
      'parameter',
      'ordinary',
      `page_token=${RANDOM} monkey=${RANDOM} max_tokens=2048 idempotency-key=${RANDOM}`,
    ],
    [
      'parameter',
      'possible',
      `key=${RANDOM} key=my-secret key=order-1234 token=page2 sig=${RANDOM} x-vault-token=${RANDOM}`,
    ],
    ['parameter', 'certain', `authorization=x X-Api-Key=word password=admin key=AIza${'a'.repeat(35)}`],
    ['parameter', 'possible', `x-auth-key=${RANDOM} auth=${RANDOM} X-Amz-Signature=${RANDOM}`],
    ['parameter', 'ordinary', `key=PROJ-1234 auth=basic sort_key=${RANDOM} sec-websocket-key=${RANDOM}`],
    ['cookie', 'ordinary', 'lang=en region=eu-west-1 region=ap-southeast-2 tz=Europe/Berlin session=deleted'],
    ['cookie', 'possible', `visitor=${RANDOM}`],
    ['cookie', 'certain', 'sid=abc123 JSESSIONID=a-b csrftoken=a1b2'],
    [
      'response body',
      'ordinary',
      'token=Hello password=required api_key=******** api_key=<yours> token_type=Bearer',
    ],
    ['response body', 'ordinary', `key=${RANDOM} NextToken=${RANDOM}`],
    ['response body', 'certain', 'access_token=abcd id_token=abcd SecretAccessKey=abcd clientSecret=abcd'],
    ['request body', 'certain', 'password=admin old_password=admin client_assertion=abcd'],
    ['request body', 'possible', 'new_password=admin'],
    ['request body', 'ordinary', `session_id=${RANDOM}`],
    ['response body', 'possible', `session_id=${RANDOM} session=${RANDOM} bearer=${RANDOM}`],
    ['response body', 'ordinary', 'session=morning session_id=4711 session=2024-01-01T10:00:00Z'],
    ['request body', 'ordinary', 'password=password'],
  ];
  for (const [position, expected, pairs] of cases) {
    it(`is ${expected} as a ${position}: ${pairs}`, () => {
      for (const [name = '', value = ''] of pairs.split(' ').map((pair) => pair.split('=')))
        assert.equal(likelihoodOf(name, value, position), expected, name);
    });
  }

  it('is judged in a variable by the last word of its name, too', () => {
    const secret = ['TOKEN=x', `MAPS_KEY=${RANDOM}`, 'DB_PASS=hunter2', 'GITHUB_TOKEN=abcdefg'];
    const plain = [
      'MAX_TOKENS=2048',
      'TOKEN_FILE=/x',
      'SSH_KEY=/home/a/id_ed25519',
      'BYPASS=hunter2',
      'SORT_KEY=name',
    ];
    const seems = (pair: string) => seemsSecret(...(pair.split('=') as [string, string]));
    assert.deepEqual([...secret, ...plain].filter(seems), secret);
  });
});

describe('a command', () => {
  it('has the secrets of its variables too', () => {
    const found = secretsInCommand({ args: ['cli'], env: { DB: 'postgres://me:plum@db', MODE: 'plum' } });
    assert.deepEqual(
      found.map(({ name, value }) => [name, value]),
      [['login', 'plum']],
    );
  });

  const folder = TestProject.create().root;
  const cases: [args: string[], name: string, title: string][] = [
    [['cli', '--token', RANDOM, 'list'], 'cli-token-list', 'cli --token ? list'],
    [['cli', '--password=x', 'list'], 'cli-password-list', 'cli --password=? list'],
    [['cli', '--password', 'two words'], 'cli-password', 'cli --password ?'],
    [['env', 'TOKEN=x', 'cli'], 'env-token-cli', 'env TOKEN=? cli'],
    [['psql', 'postgres://me:plum@db'], 'psql-db', 'psql postgres://me:?@db'],
    [['curl', '-u', 'me:plum'], 'curl-u-me', 'curl -u me:?'],
    [
      ['curl', '-H', 'Authorization: Bearer plum'],
      'curl-h-authorization-bearer',
      'curl -H Authorization: Bearer ?',
    ],
    [['cli', 'a?api_key=plum&b=c'], 'cli-a-api-key-b-c', 'cli a?api_key=?&b=c'],
    [['cli', '{"password":"plum"}'], 'cli-password', 'cli {"password":"?"}'],
    [['sh', '-c', 'cli --api-key "a plum"; ls'], 'sh-c-cli-api-key-ls', 'sh -c cli --api-key "?"; ls'],
    [['cli', 'config', 'set', 'token', 'plum'], 'cli-config-set-token', 'cli config set token ?'],
    [['cli', 'login', RANDOM], 'cli-login', `cli login ${RANDOM}`],
    [
      ['kv', '--key', 'a.txt', '--max-tokens', '9'],
      'kv-key-a-txt-max-tokens-9',
      'kv --key a.txt --max-tokens 9',
    ],
    [['cli', '--token', '--help'], 'cli-token-help', 'cli --token --help'],
  ];
  for (const [args, name, title] of cases) {
    it(`${args.join(' ')} is named ${name}`, () => {
      assert.equal(path.basename(nameFixture(folder, args)), `${name}.session.json`);
      assert.equal(hideInCommand(args, '?').join(' '), title);
    });
  }
});
