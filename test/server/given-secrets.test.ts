import assert from 'node:assert/strict';
import { existsSync, readdirSync } from 'node:fs';
import { serverOf, withUpstream } from '../peers/support';
import { retake } from '../support/cli';
import { exit, fixtureText, stdout } from '../support/fixtures';
import { TestProject } from '../support/project';
import { Client } from './client';
import { Terminal } from './terminals';

const TOKEN = '9f8e7d6c5b4a3928';
/** It leaves what it was given outside the fixture, for the test to see. */
const SCRIPT = 'echo "$* $API_TOKEN $REGION" | tee "$(dirname "$0")/got"\n';
const withArgs = (...args: string[]) =>
  fixtureText({ args: ['sh', '${retake.root}/cli.sh', ...args] }, stdout('old\n'), exit({ code: 0 }));

describe('secrets that are given for one recording', () => {
  let client: Client;
  let terminal: Terminal;
  const project = TestProject.create({ 'retake.jsonc': '{}', 'cli.sh': SCRIPT });
  before(async () => {
    client = await Client.start(project);
  });
  beforeEach(() => {
    terminal = new Terminal(client, project);
  });
  after(() => client.stop());

  async function assertHiddenAndPassing(name: string, got: string): Promise<void> {
    assert.equal(project.read('got').trim(), got);
    for (const text of [project.read(name), JSON.stringify(client.events)])
      assert.ok(!text.includes(TOKEN), text);
    await client.tellOfChanges(name);
    assert.equal((await client.run([name]))[0]?.verdict, 'passed');
  }

  it('takes leading words for variables, stores a secret one by its name, and asks for it next time', async () => {
    const name = 'variables.session.json';
    await terminal.record(`--unattended API_TOKEN=${TOKEN} REGION=north sh cli.sh a=b`, name);
    assert.match(project.read(name), /"API_TOKEN": "\$\{secret\.API_TOKEN\}",\s+"REGION": "north"/);
    assert.match(terminal.text, /API_TOKEN is taken for a secret/);
    await assertHiddenAndPassing(name, `a=b ${TOKEN} north`);

    const again = terminal.recordAgain([name]);
    assert.match(await terminal.giveSecret(TOKEN), /secret API_TOKEN/);
    assert.deepEqual((await again).refused, []);
    await assertHiddenAndPassing(name, `a=b ${TOKEN} north`);

    await terminal.recordAgain([name], (shown) => `API_TOKEN=x${TOKEN} REGION=south ${shown}`);
    assert.equal(project.read('got'), `a=b x${TOKEN} south\n`);
    assert.match(project.read(name), /"REGION": "north"[^]*"a=b \$\{secret\.API_TOKEN\} south\\n"/);
  });

  it('does so on the command line too', async () => {
    const name = 'flag.session.json';
    const { stderr } = await retake(project, [
      'record',
      name,
      '--env',
      `API_TOKEN=${TOKEN}`,
      '--',
      'REGION=east',
      'sh',
      'cli.sh',
    ]);
    assert.ok(!stderr.includes(TOKEN), stderr);
    await assertHiddenAndPassing(name, `${TOKEN} east`);
  });

  it('asks once for several fixtures, and again after a value that is too short', async () => {
    const names = ['one.session.json', 'two.session.json'];
    await client.write(Object.fromEntries(names.map((name) => [name, withArgs('${secret.KEY}')])));
    const again = terminal.recordAgain(names);
    await terminal.giveSecret('abc');
    assert.match(await terminal.giveSecret(TOKEN), /shorter than 4/);
    assert.equal((await again).replaced.length, 2);
    await assertHiddenAndPassing('two.session.json', TOKEN);
  });

  for (const [where, args] of Object.entries({
    'as a word': ['--token', '${secret.KEY}', 'list'],
    'inside a word': ['-H', 'Authorization: Bearer ${secret.KEY}'],
  })) {
    it(`asks when the token is typed into the command ${where}, and hides that one too`, async () => {
      const name = 'typed.session.json';
      await client.write({ [name]: withArgs(...args) });
      const again = terminal.recordAgain([name], (shown) => shown.replace('${secret.KEY}', TOKEN));
      assert.match(await terminal.giveSecret(''), /use the one in the command/);
      assert.equal((await again).replaced.length, 1);
      await assertHiddenAndPassing(name, args.join(' ').replace('${secret.KEY}', TOKEN));
    });
  }

  it('uses the value from the box in place of the typed one, which goes nowhere', async () => {
    const name = 'both.session.json';
    await client.write({ [name]: withArgs('--token', '${secret.KEY}') });
    const again = terminal.recordAgain([name], (shown) => shown.replace('${secret.KEY}', TOKEN));
    await terminal.giveSecret('made-up');
    await again;
    await assertHiddenAndPassing(name, '--token made-up');
  });

  it('runs nothing when the box is cancelled, and shows no keys that missed it', async () => {
    const [name, old] = ['cancelled.session.json', withArgs('${secret.KEY}')];
    await client.write({ [name]: old, got: 'nothing' });
    const again = terminal.recordAgain([name]);
    await terminal.next('secret');
    await client.tell('retake/keys', { terminalId: terminal.id, keys: TOKEN });
    await client.tell('retake/secret', { terminalId: terminal.id });
    assert.deepEqual(await again, { replaced: [], offline: [], unchanged: [], refused: [] });
    assert.deepEqual([project.read(name), project.read('got')], [old, 'nothing']);
    assert.ok(!terminal.text.includes(TOKEN));
  });

  it("asks for a config's secret in a new recording", async () => {
    const name = 'listed/new.session.json';
    await client.write({ 'listed/retake.jsonc': '{"secrets": ["API_TOKEN"]}' });
    const recorded = terminal.record(
      `--unattended sh -c 'echo $API_TOKEN | tee ${project.path('got')}'`,
      name,
    );
    await terminal.giveSecret(TOKEN);
    assert.deepEqual(await recorded, {});
    await assertHiddenAndPassing(name, TOKEN);
  });

  it('does not use a suggested name which the traffic shows to hold a credential', async () => {
    const files = { 'get.sh': 'curl -s -H "Authorization: Bearer $1" "$URL"\n' };
    const server = serverOf((_, response) => response.end('ok'));
    await withUpstream(server, { files }, async (own) => {
      const other = await Client.start(own);
      const [commandLine, folder] = ['--unattended sh get.sh opensesame', own.path('new')];
      const target = (await other.ask('retake/suggestFile', { commandLine, cwd: own.root, folder })) ?? '';
      await new Terminal(other, own).record(commandLine, '', { target }).finally(() => other.stop());
      assert.match(target, /opensesame/);
      assert.deepEqual([existsSync(target), readdirSync(folder)], [false, ['sh-get.session.json']]);
    });
  });
});
