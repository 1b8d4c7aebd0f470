import assert from 'node:assert/strict';
import { existsSync, readFileSync, readdirSync } from 'node:fs';
import { PNG } from 'pngjs';
import { needsBrowser } from '../support/flows';
import { needsProgram } from '../support/needs';
import { TestProject } from '../support/project';
import { Agent, changeIdsIn } from './agent';

const sizeOf = (png: Buffer) => [PNG.sync.read(png)].map(({ width, height }) => `${width}x${height}`).join();

describe('retake mcp, in a browser', function () {
  this.timeout(180_000);
  const SHOPPING_PASSWORD = 'made-up-password';
  const FILE = 'flows/agent.session.json';
  const start = { kind: 'browser', args: ['shopping', '${retake.port}'], width: 400, height: 300 };
  const paths = [FILE];
  let project: TestProject;
  let agent: Agent;
  before(async function () {
    needsBrowser(this);
    project = TestProject.copyOfExample('shopping');
    agent = await Agent.start(project, { SHOPPING_PASSWORD });
  });
  after(() => Agent.closeAll());

  it('records, goes on after an action that fails, and keeps passwords to itself', async () => {
    const { recording, text, pictures } = await agent.record(start);
    assert.match(text, /- textbox "Password"/);
    assert.deepEqual(pictures, []);
    const refused = (action: object) => agent.refusal('act', { recording, actions: [action] });
    assert.match(await refused({ do: 'tap', role: 'button' }), /needs a touch screen/);
    assert.match(
      await refused({ do: 'fill', label: 'Password', value: '${secret.NONE}' }),
      /NONE has no value/,
    );
    assert.match(
      await refused({ do: 'fill', label: 'Pasword', value: 'made-up-typo' }),
      /not recorded.*no label "Pasword".*nearest.*textbox "Password".*The page:/s,
    );
    await agent.act(recording, { do: 'fill', label: 'Password', value: 'made-up-guess' });
    const actions = [
      { do: 'fill', label: 'Password', value: '${secret.SHOPPING_PASSWORD}' },
      { do: 'press', key: 'Enter' },
      { do: 'fill', role: 'textbox', name: 'Item', value: 'milk' },
      { do: 'click', role: 'button', name: 'Add' },
    ];
    const added = await agent.call('act', { recording, actions, screenshot: true });
    assert.match(added.text, /status: 1 to buy/);
    assert.deepEqual(added.pictures.map(sizeOf), ['400x300']);

    assert.match((await agent.call('save_recording', { recording, file: FILE })).text, /first replay passed/);
    assert.equal(project.read(FILE).match(/"kind": "action"/g)?.length, 5);
    for (const each of [agent.heard, project.read(FILE)]) assert.doesNotMatch(each, /made-up-/);
  });

  it('blesses a changed label, with artifacts as proof, and not a button that does nothing', async () => {
    project.replace('index.html', "= 'Remove'", "= 'Drop'");
    const { text } = await agent.call('replay', { paths, artifacts: 'proof' });
    assert.match(text, /1 changed.*agent.session.json: proof\/flows-agent/s);
    assert.match(project.read('proof/flows-agent/replay.json'), /"verdict": "changed"/);
    const changes = changeIdsIn(await agent.call('diff'));
    await agent.call('bless', { changes });
    const blessed = project.read(FILE);
    assert.match(blessed, /Remove milk\\": Drop/);

    project.replace('index.html', '<button>Add', '<button type="button">Add');
    assert.match((await agent.call('replay', { paths })).text, /1 diverged.*no longer changes anything/s);
    assert.match(await agent.refusal('bless', { changes }), /cannot be blessed/);
    assert.equal(project.read(FILE), blessed);
  });

  it('refuses a flow with no action, and leaves nothing of an open one when the client goes', async () => {
    const [empty] = await Promise.all([agent.record(start), agent.record(start)]);
    const said = await agent.refusal('save_recording', {
      recording: empty.recording,
      file: 'a.session.json',
    });
    assert.match(said, /the recording is empty: it has no action/);
    assert.ok(!existsSync(project.path('a.session.json')));
    const pids = [agent.pid, ...agent.processes()];
    assert.ok(pids.length > 4);
    await agent.close();
    await agent.expectNothingLeft(pids);
  });
});

describe('retake mcp, on a desktop', () => {
  after(() => Agent.closeAll());

  it('records with pictures, shows a changed one in three, and blesses it', async function () {
    needsProgram(this, 'sh', '-c', 'command -v Xvfb && command -v xdotool && command -v xcalc');
    const config = (colour: string) => JSON.stringify({ programs: { calc: ['xcalc', '-fg', colour] } });
    const project = TestProject.create({ 'retake.jsonc': config('black') });
    const agent = await Agent.start(project);

    const { recording, pictures } = await agent.record({
      kind: 'desktop',
      args: ['calc'],
      width: 300,
      height: 400,
    });
    assert.deepEqual(pictures.map(sizeOf), ['300x400']);
    const typed = await agent.act(recording, { do: 'click', x: 120, y: 16 });
    assert.notDeepEqual(typed.pictures, pictures);
    await agent.call('save_recording', { recording, file: 'sum.session.json' });
    const stored = () =>
      readdirSync(project.path('sum.screenshots')).map((name) =>
        readFileSync(project.path(`sum.screenshots/${name}`)),
      );
    const before = stored();
    assert.deepEqual(before.at(-1), typed.pictures[0]);

    project.write({ 'retake.jsonc': config('blue') });
    assert.match((await agent.call('replay')).text, /1 changed/);
    const diff = await agent.call('diff');
    assert.match(diff.text, /Expected screenshot \d.*Actual.*Changed, with \d+ pixels in red/s);
    assert.equal(diff.pictures.length, 3 * before.length);
    const column = (index: number) => new Set(diff.pictures.filter((_, at) => at % 3 === index));
    assert.deepEqual(column(0), new Set(before));
    await agent.call('bless', { changes: changeIdsIn(diff) });
    assert.deepEqual(new Set(stored()), column(1));
  });
});
