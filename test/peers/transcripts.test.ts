import assert from 'node:assert/strict';
import { retake } from '../support/cli';
import { needsProgram } from '../support/needs';
import { TestProject } from '../support/project';
import { assertAllPass } from './support';

const usage = { input_tokens: 1, output_tokens: 2, cache_read_tokens: 30, cache_write_tokens: 400 };
const TEXT = { response: { type: 'text', text: 'one block' }, usage };
const [MESSAGES, CHAT] = ['/v1/messages', '/v1/chat/completions'];
const STREAM = { stream: true };

const CASES: Record<string, [turn: object, path: string, request: object, answer: RegExp]> = {
  'one block, with the tokens of the cache': [
    TEXT,
    MESSAGES,
    {},
    /"text":"one block".*"cache_creation_input_tokens":400,"cache_read_input_tokens":30/,
  ],
  'the usage in a last chunk for a client that asks': [
    TEXT,
    CHAT,
    { ...STREAM, stream_options: { include_usage: true } },
    /"usage":null.*"stop"\}\]\}\n\ndata: .*"usage":\{"prompt_tokens":431,.*"cached_tokens":30\}\},"choices":\[\]\}\n\ndata: \[DONE\]/,
  ],
  'an HTTP error that is not to be retried': [
    { response: [{ type: 'http_error', status: 429, message: 'slow', headers: { 'retry-after': '1' } }] },
    MESSAGES,
    STREAM,
    /^HTTP\/1.1 429[^]*x-should-retry: false\r\nretry-after: 1[^]*"rate_limit_error","message":"slow"/,
  ],
  'one that may be': [
    { type: 'http_error', status: 503, bypassSdkRetry: false },
    CHAT,
    {},
    /^HTTP\/1.1 503(?![^]*x-should-retry)[^]*"type":"server_error"/,
  ],
  'an error within a stream': [
    { type: 'error', message: 'no' },
    MESSAGES,
    STREAM,
    /200[^]*event: error\n.*"no"/,
  ],
  'text in pieces': [{ type: 'stream_text', chunks: ['a', 'b'], delayMs: 5 }, CHAT, {}, /"content":"ab"/],
};

describe('an imported model transcript', () => {
  let project: TestProject;
  let answers: string[];

  before(async function () {
    needsProgram(this, 'curl', '--version');
    const cases = Object.values(CASES);
    project = TestProject.create({
      'retake.jsonc': JSON.stringify({
        env: { URL: '${peer.api.url}' },
        peers: { api: { protocol: 'http' } },
      }),
      'turns.json': JSON.stringify({ version: 1, turns: cases.map(([turn]) => turn) }),
    });
    const calls = cases.map(([, path, request]) => `curl -si -d '${JSON.stringify(request)}' $URL${path}`);
    const { stdout } = await retake(project, [
      'import',
      'turns.json',
      'a.session.json',
      '--',
      'sh',
      '-c',
      calls.join(';'),
    ]);
    answers = stdout.split(/(?=HTTP\/1\.1)/);
  });

  for (const [at, [title, [, , , answer]]] of Object.entries(CASES).entries())
    it(`serves ${title}`, () => assert.match(answers[at] ?? '', answer));

  it('replays', () => assertAllPass(project, 1));
});
