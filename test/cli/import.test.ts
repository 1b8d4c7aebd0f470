import assert from 'node:assert/strict';
import { existsSync } from 'node:fs';
import { AGENT } from '../peers/sdk-programs';
import { assertAllPass, storedTraffic } from '../peers/support';
import { CLIENT } from '../peers/ws-client';
import { retake } from '../support/cli';
import { TestProject } from '../support/project';

const frame = (dir: string, text: string) =>
  JSON.stringify({ seq: 1, dir, ts_ms: 1, payload_b64: Buffer.from(text, 'latin1').toString('base64') });
const LOG = [frame('in', 'hi'), '', frame('out', 'a'), frame('in', '\xff')].join('\r\n');
const TEXT = { type: 'text', text: 'It is 3.' };
const CALL = { type: 'tool_call', name: 'add', input: { a: 1, b: 2 } };
const CHAT = [
  'sh',
  '-c',
  `curl -s -d '{"stream":true}' $URL/v1/chat/completions; curl -s -d {} $URL/v1/chat/completions`,
];

function projectWith(traffic: unknown, protocol = 'http'): TestProject {
  return TestProject.create({
    'retake.jsonc': JSON.stringify({ env: { URL: '${peer.api.url}' }, peers: { api: { protocol } } }),
    traffic: typeof traffic === 'string' ? traffic : JSON.stringify(traffic, undefined, 1),
    'client.js': CLIENT,
    'agent.js': AGENT,
  });
}

const importInto = (project: TestProject, command: string[]) =>
  retake(project, ['import', 'traffic', 'a.session.json', '--', ...command]);

describe('retake import', () => {
  it('serves a wire log', async () => {
    const project = projectWith(LOG, 'ws');
    assert.equal((await importInto(project, ['node', 'client.js', '<', '>a', '<'])).stdout, 'hi\n#ff\n');
    assert.deepEqual(
      storedTraffic(project, 'a').map(({ event }) => event),
      ['open', 'recv', 'send', 'recv'],
    );
    await assertAllPass(project, 1);
  });

  it('serves a transcript to the Anthropic SDK, through a tool call', async () => {
    const turns = [
      { response: [{ type: 'thinking', thinking: 'Hm.' }, CALL], usage: { output_tokens: 7 }, request: {} },
      { response: [TEXT] },
    ];
    const project = projectWith({ version: 1, turns });
    const { stdout, stderr } = await importInto(project, ['node', 'agent.js', 'add']);
    assert.equal(stdout, ' [thinking,tool_use 7]\nIt is 3. [text 0]\n', stderr);
    assert.match(JSON.stringify(storedTraffic(project, 'a')), /"tool_use_id":"toolu_1_1","content":"3"/);
    await assertAllPass(project, 1);
  });

  it('serves a bare array in the style of OpenAI, streamed and whole', async () => {
    const project = projectWith([[CALL], TEXT]);
    const [stream = '', whole = ''] = (await importInto(project, CHAT)).stdout.split('data: [DONE]\n\n');
    assert.match(
      stream,
      /"tool_calls":\[\{"index":0,"id":"call_1_0".*"arguments":"\{\\"a\\":1,\\"b\\":2\}"[^]*"finish_reason":"tool_calls"/,
    );
    assert.deepEqual((JSON.parse(whole) as { choices: unknown }).choices, [
      { index: 0, message: { role: 'assistant', content: 'It is 3.' }, finish_reason: 'stop' },
    ]);
    await assertAllPass(project, 1);
  });

  it('keeps a secret out of the report of a frame that differs', async () => {
    const project = projectWith(frame('out', 'hush-token 1'), 'ws');
    project.replace('retake.jsonc', '{"env"', '{"secrets":["TOKEN"],"env"');
    const command = ['import', 'traffic', 'a.session.json', '--', 'node', 'client.js', '>hush-token 2'];
    const { stderr } = await retake(project, command, { env: { TOKEN: 'hush-token' } });
    assert.match(stderr, /does not fit the log[^]*TOKEN\} 2/);
    assert.doesNotMatch(stderr, /hush/);
  });

  it('finds out before the command runs that it could not save the fixture', async () => {
    const project = projectWith([TEXT]);
    const command = ['sh', '-c', 'touch "$0"', project.path('ran')];
    const { status, stderr } = await retake(project, [
      'import',
      'traffic',
      'traffic/a.session.json',
      '--',
      ...command,
    ]);
    assert.match(stderr, /cannot write in traffic: it is not a folder/);
    assert.deepEqual([status, existsSync(project.path('ran'))], [2, false]);
  });

  const refusals: Record<string, [project: () => TestProject, command: string[], says: RegExp]> = {
    'a line that is not JSON': [
      () => projectWith(`${LOG}\n{"seq":`, 'ws'),
      ['true'],
      /traffic:5: this line is not JSON/,
    ],
    'a bad direction': [
      () => projectWith(`\n${frame('up', 'a')}`, 'ws'),
      ['true'],
      /traffic:2: "dir" must be one of "in", "out"/,
    ],
    'a bad block': [
      () => projectWith([[{ type: 'image' }]]),
      ['true'],
      /traffic:4: "\[0\]\[0\]\.type" must be one of/,
    ],
    'another frame': [
      () => projectWith(LOG, 'ws'),
      ['node', 'client.js', '>b', '<', '<'],
      /traffic:3: .* changed: text\[\]\.\n- text\[0\]: "a"/,
    ],
    'a program that never connects': [() => projectWith(LOG, 'ws'), ['true'], /was never made/],
    'too few turns': [() => projectWith([TEXT]), CHAT, /more than the transcript's 1 turn/],
    'too many turns': [
      () => projectWith([TEXT, TEXT, TEXT]),
      CHAT,
      /asked for 2 of the transcript's 3 turns/,
    ],
    'no peer': [
      () => projectWith([TEXT]).write({ 'retake.jsonc': '{}' }),
      ['true'],
      /no peer can serve it\. Add "peers"/,
    ],
  };
  for (const [title, [make, command, says]] of Object.entries(refusals)) {
    it(`refuses ${title}, and saves nothing`, async () => {
      const project = make();
      const { status, stderr } = await importInto(project, command);
      assert.match(stderr, says);
      assert.deepEqual([status, existsSync(project.path('a.session.json'))], [2, false]);
    });
  }
});
