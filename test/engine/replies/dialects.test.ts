import assert from 'node:assert/strict';
import path from 'node:path';
import { fault, text, thinking, toolCall } from '../../../src/api/answers';
import type { Answer } from '../../../src/engine/replies/reply';
import { ScriptedReplies } from '../../../src/engine/replies/scripted-replies';
import { assertAllPass } from '../../peers/support';
import { TestProject } from '../../support/project';
import { sharedRecorder } from './support';

interface Outcome {
  got?: unknown[];
  status?: number;
  message?: string;
  retryAfter?: string | null;
  streamed: string;
}

const TEXT = 'Grüß "dich"\n\ndata: 🙂';
const TURN = {
  response: [thinking('hm'), text(TEXT), toolCall('add', { a: 1, b: [2] })],
  usage: { output_tokens: 7 },
};
const GOT = ['hm', TEXT, 'add', { a: 1, b: [2] }, 7];

type Case = [title: string, step: string, answers: Answer[], check: (outcome: Outcome) => void];

function casesOf(dialect: string): Case[] {
  const [whole, stream] = [`${dialect}:whole`, `${dialect}:stream`];
  const broke = (streamed: string) => (outcome: Outcome) => {
    assert.deepEqual([outcome.got, outcome.status, outcome.streamed], [undefined, undefined, streamed]);
    assert.match(outcome.message ?? '', /terminated|Connection error|ECONNRESET|fetch failed/);
  };
  const refused = (status: number | undefined, why: RegExp) => (outcome: Outcome) => {
    if (status) assert.equal(outcome.status, status);
    assert.match(outcome.message ?? '', why);
  };
  const retries: Case = [
    'retries a 429 and a 529',
    `${stream}:2`,
    [429, 529]
      .map((status): Answer => ({
        type: 'http_error',
        status,
        headers: { 'retry-after-ms': '1' },
        bypassSdkRetry: false,
      }))
      .concat([TURN]),
    ({ got }) => assert.deepEqual(got, GOT),
  ];
  return [
    ['reads blocks', whole, [TURN], (outcome) => assert.deepEqual(outcome, { got: GOT, streamed: '' })],
    ['streams blocks', stream, [TURN], (outcome) => assert.deepEqual(outcome, { got: GOT, streamed: TEXT })],
    [
      'sees a 429',
      stream,
      [fault(429, { retryAfter: 3, message: 'slow down' })],
      (outcome) => {
        refused(429, /slow down/)(outcome);
        // Gemini's client shows no headers of an error, and does not retry by default.
        if (dialect !== 'gemini') assert.equal(outcome.retryAfter, '3');
      },
    ],
    ['sees a 529', whole, [fault(529, { message: 'busy' })], refused(529, /busy/)],
    [
      'sees an error within a stream',
      stream,
      [{ type: 'error', message: 'oh no' }],
      refused(undefined, /oh no/),
    ],
    ['sees a stream cut after its text', stream, [[text('Hel'), fault('cut')]], broke('Hel')],
    ['sees a body cut', whole, [fault('cut')], broke('')],
    ['sees a reset', whole, [fault('reset')], broke('')],
    ...(dialect === 'gemini' ? [] : [retries]),
  ];
}

describe('model blocks and faults', () => {
  const record = sharedRecorder();
  const dialects = ['anthropic', 'chat', 'responses', 'gemini'];
  const cases = dialects.flatMap(casesOf);
  const project = TestProject.create({
    'retake.jsonc': JSON.stringify({
      programs: { client: [process.execPath, path.join(__dirname, 'sdk-client.mjs')] },
      env: { URL: '${peer.model.url}' },
      peers: { model: { protocol: 'http' } },
    }),
  });
  let lines: string[];

  before(async () => {
    const replies = new ScriptedReplies({ model: cases.flatMap(([, , answers]) => answers) });
    const { printed, refusal } = await record(
      project,
      'a',
      ['client', ...cases.map(([, step]) => step)],
      replies,
    );
    assert.equal(refusal, undefined);
    lines = printed.split('\n');
  });

  for (const [at, [title, step, , check]] of cases.entries())
    it(`${step}: the SDK ${title}`, () => check(JSON.parse(lines[at] ?? '') as Outcome));

  it('replay with no script, and the key is not stored', async () => {
    assert.doesNotMatch(project.read('a.session.json'), /hush/);
    await assertAllPass(project, 1);
  });
});
