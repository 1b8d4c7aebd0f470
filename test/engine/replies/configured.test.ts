import assert from 'node:assert/strict';
import { existsSync, rmSync } from 'node:fs';
import { assertAllPass } from '../../peers/support';
import { Client } from '../../server/client';
import { retake, retakeJson } from '../../support/cli';
import { needsProgram } from '../../support/needs';
import { TestProject, type Files } from '../../support/project';
import { sharedRecorder } from './support';

const ASK = ['sh', '-c', `curl -s -d '{"model":"m"}' $URL/v1/messages`];

function projectWith(replies: string, files: Files, config: object = {}): TestProject {
  // The upstream does not exist.
  const peers = { model: { protocol: 'http', upstream: 'http://model.test', replies } };
  return TestProject.create({
    'retake.jsonc': JSON.stringify({ env: { URL: '${peer.model.url}' }, peers, ...config }),
    ...files,
  });
}

describe('"replies" in the config', () => {
  const record = sharedRecorder();
  before(function () {
    needsProgram(this, 'curl', '--version');
  });

  describe('as a module', () => {
    const project = projectWith('replies.mjs', {
      'word.mjs': 'export default "first";',
      'replies.mjs': `import { writeFileSync } from 'node:fs';
        import word from './word.mjs';
        writeFileSync(new URL('loaded', import.meta.url), '');
        setInterval(() => undefined, 1000);
        let calls = 0;
        export default ({ json }) => (console.log('asked'), { type: 'text', text: [word, json.model, ++calls].join(' ') });`,
    });
    const wasLoaded = () => {
      const loaded = existsSync(project.path('loaded'));
      rmSync(project.path('loaded'), { force: true });
      return loaded;
    };

    it('records with no upstream', async () => {
      const { status, stdout, stderr } = await retake(project, ['record', 'a.session.json', '--', ...ASK]);
      assert.equal(status, 0, stderr);
      assert.match(stdout, /"text":"first m 1"/);
      assert.match(stderr, /^asked$/m);
      assert.ok(wasLoaded());
    });

    it('is not loaded by a replay, a check or the doctor', async () => {
      const [check, doctor] = await Promise.all([
        retakeJson(project, ['check']),
        retake(project, ['doctor']),
        assertAllPass(project, 1),
      ]);
      assert.deepEqual(check.problems, []);
      assert.match(doctor.stdout, /peer model: records from the replies in replies\.mjs/);
      assert.equal(wasLoaded(), false);
    });

    it('is loaded anew for each recording in the editor, once the workspace is trusted', async () => {
      const client = await Client.start(project, { trusted: false });
      try {
        const path = project.path('a.session.json');
        const again = async () => {
          const { commands, upstreams } = await client.ask('retake/planAgain', { paths: [path] });
          assert.equal(upstreams, 'model from replies.mjs');
          return client.ask('retake/recordAgain', { terminalId: 1, commands });
        };
        await assert.rejects(again(), /not trusted/);
        assert.equal(wasLoaded(), false);
        await client.tell('retake/trusted', {});
        for (const word of ['second', 'third']) {
          project.write({ 'word.mjs': `export default "${word}";` });
          assert.deepEqual((await again()).replaced, [path]);
          assert.ok(project.read('a.session.json').includes(`${word} m 1`));
        }
      } finally {
        await client.stop();
      }
    });
  });

  it('takes a model transcript, whose numbers keep their spelling', async () => {
    const turns = '\ufeff[{"type": "tool_call", "name": "get", "input": {"id": 12345678901234567890}},\r\n]';
    const { printed } = await record(projectWith('turns.json', { 'turns.json': turns }), 'a', ASK);
    assert.match(printed, /"name":"get","input":\{"id":12345678901234567890\}/);
  });

  it('takes a list from a CommonJS module', async () => {
    const project = projectWith('r.cjs', { 'r.cjs': 'module.exports = [{ text: "one" }];' });
    assert.deepEqual(await record(project, 'a', ASK), { printed: 'one', refusal: undefined });
  });

  const BROKEN: Record<string, [file: string, content: string | undefined, why: RegExp, config?: object]> = {
    'is missing': [
      'r.mjs',
      undefined,
      /^retake\.jsonc:1: the "replies" of peer "model", r\.mjs, is not a file/,
    ],
    'is no valid transcript': ['r.json', '[\n{"type": "txt"}]', /^r\.json:2: "\[0\]\.type" must be one of/],
    'does not parse': [
      'r.mjs',
      'export default (',
      /^cannot load r\.mjs, the "replies" of peer "model": Unexpected/,
    ],
    'exports nothing': ['r.mjs', 'export const a = 1;', /default export is neither a function nor a list/],
    'never loads': ['r.mjs', 'for (;;);', /did not load within 0.2 s/, { timeoutMs: 200 }],
    'runs out': ['r.mjs', 'export default [];', /ran out after 0 answers[^]*POST \/v1\/messages/],
    exits: ['r.mjs', 'export default () => process.exit(3);', /exited with status 3[^]*POST \/v1\/messages/],
    'throws a secret': [
      'r.mjs',
      'export default () => { throw new Error(process.env.REPLIES_TOKEN); };',
      /threw: \$\{secret\.REPLIES_TOKEN\}\nThe request/,
      { secrets: ['REPLIES_TOKEN'] },
    ],
  };
  for (const [title, [file, content, why, config]] of Object.entries(BROKEN))
    it(`says so if it ${title}`, async () => {
      process.env.REPLIES_TOKEN = 'hush-made-up-token';
      try {
        const project = projectWith(file, content === undefined ? {} : { [file]: content }, config);
        assert.match((await record(project, 'a', ASK)).refusal ?? '', why);
      } finally {
        delete process.env.REPLIES_TOKEN;
      }
    });

  it('gets a warning from check and doctor if it is missing', async () => {
    const project = projectWith('gone.mjs', {});
    const reports = await Promise.all(
      [['check', 'retake.jsonc'], ['doctor']].map((args) => retakeJson(project, args)),
    );
    for (const { problems } of reports)
      assert.deepEqual(
        problems
          .filter(({ message }) => message.includes('gone.mjs, is not a file'))
          .map(({ severity }) => severity),
        ['warning'],
      );
  });
});
