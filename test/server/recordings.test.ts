import assert from 'node:assert/strict';
import { readdirSync } from 'node:fs';
import path from 'node:path';
import { retake } from '../support/cli';
import { exit, fixtureText, stdout } from '../support/fixtures';
import { until } from '../support/processes';
import { TestProject } from '../support/project';
import { story } from '../support/screens';
import { Client, SERVER_ENV } from './client';

const SECRET = SERVER_ENV.MADE_UP_TOKEN;

describe("the server's recordings", () => {
  let client: Client;
  const project = TestProject.create({
    'retake.jsonc': '{"secrets": ["MADE_UP_TOKEN"]}',
    'greet.sh': 'echo hello\n',
    'old.session.json': fixtureText({ args: ['echo', 'token', SECRET] }, stdout('old\n'), exit({ code: 0 })),
  });
  before(async () => {
    client = await Client.start(project);
  });
  after(() => client.stop());

  it('are named as the command line names them, and never after a secret', async () => {
    const suggested = await client.ask('retake/suggestFile', {
      commandLine: `sh greet.sh ${SECRET}`,
      cwd: project.root,
      folder: project.path('new'),
    });
    await retake(project, ['record', 'new/', '--', 'sh', 'greet.sh', SECRET], { env: SERVER_ENV });
    assert.equal(suggested, project.path('new/sh-greet.session.json'));
    assert.deepEqual(readdirSync(project.path('new')), [path.basename(suggested)]);
  });

  it("show a secret in an old fixture's command only by its name", async () => {
    const paths = [project.path('old.session.json')];
    const shown = 'echo token ${secret.MADE_UP_TOKEN}';
    const { commands } = await client.ask('retake/planAgain', { paths });
    assert.deepEqual(commands, [{ path: paths[0], shown }]);
    assert.deepEqual(await client.ask('retake/commandLines', { paths }), [shown]);
    const { replaced } = await client.ask('retake/recordAgain', { terminalId: 1, commands });
    assert.deepEqual(replaced, paths);
    assert.ok(client.terminal.includes(`$ ${shown}`) && !client.terminal.includes(SECRET), client.terminal);
  });

  it("follow the size of the editor's terminal", async () => {
    const terminalId = 2;
    const recorded = client.ask('retake/record', {
      terminalId,
      commandLine: `sh -c 'trap "stty size; exit 0" WINCH; stty size; while :; do sleep 60 & wait; done'`,
      cwd: project.root,
      target: project.path('size.session.json'),
      terminal: { cols: 60, rows: 20 },
    });
    await until(() => client.terminal.includes('20 60'));
    await client.tell('retake/resize', { terminalId, size: { cols: 70, rows: 15 } });
    await until(() => client.terminal.includes('Replay it once'));
    await client.tell('retake/keys', { terminalId, keys: 'n\r' });
    assert.deepEqual(await recorded, {});
    assert.deepEqual(story(project.read('size.session.json')).slice(1, 3), [
      'resize 70 15',
      'screen 20 60\n15 70\n',
    ]);
  });

  it('say why a line is no command', async () => {
    assert.match(
      (await client.ask('retake/commandFault', { commandLine: "echo 'open" })) ?? '',
      /never closed/,
    );
    assert.equal(await client.ask('retake/commandFault', { commandLine: 'echo shut' }), null);
  });
});
