import assert from 'node:assert/strict';
import { readdirSync } from 'node:fs';
import path from 'node:path';
import { retake } from '../support/cli';
import { exit, fixtureText, stdout } from '../support/fixtures';
import { until } from '../support/processes';
import { TestProject } from '../support/project';
import { story } from '../support/screens';
import { Client, SERVER_ENV } from './client';
import { Terminal } from './terminals';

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
    assert.deepEqual(await client.ask('retake/summaries', { paths }), [
      { description: shown, hasSteps: false, format: 'json' },
    ]);
    const { replaced } = await client.ask('retake/recordAgain', { terminalId: 1, commands });
    assert.deepEqual(replaced, paths);
    assert.ok(client.terminal.includes(`$ ${shown}`) && !client.terminal.includes(SECRET), client.terminal);
  });

  it("follow the size of the editor's terminal if asked to", async () => {
    const terminalId = 2;
    const recorded = client.ask('retake/record', {
      terminalId,
      purpose: 'terminal',
      commandLine: `--follow-panel sh -c 'trap "stty size; exit 0" WINCH; stty size; while :; do sleep 60 & wait; done'`,
      cwd: project.root,
      target: project.path('size.session.json'),
      size: { cols: 60, rows: 20 },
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

  for (const [flags, cols, rows] of [
    ['', 80, 24],
    ['--size 50x12 --styles', 50, 12],
  ] as const) {
    it(`run on a terminal of ${cols}x${rows} with "${flags}", whatever becomes of the panel`, async () => {
      const [name, terminal] = [`size-${cols}.session.json`, new Terminal(client, project)];
      const panel = { terminalId: terminal.id, size: { cols: 200, rows: 10 } };
      const line = `${flags} sh -c 'echo ready; read key; stty size'`;
      const recorded = terminal.record(line, name, { purpose: 'terminal', size: panel.size });
      assert.deepEqual((await terminal.next('needs')).size, { cols, rows });
      await client.tell('retake/fitted', panel);
      await until(() => terminal.text.includes('ready\r\n'));
      await client.tell('retake/resize', panel);
      await terminal.answer('ready', '\r');
      await terminal.answer('Replay it once', 'n\r');
      await recorded;
      assert.match(terminal.text, /may look wrong in this smaller terminal/);
      assert.match(
        project.read(name),
        new RegExp(`"cols": ${cols},\\s+"rows": ${rows}[^]*"${rows} ${cols}\\\\n"`),
      );
      assert.doesNotMatch(project.read(name), /resize/);
      assert.equal(project.read(name).includes('"styles": true'), flags !== '');
    });
  }

  it('take the flags of the command line before the command, and leave those after it alone', async () => {
    const [name, terminal] = ['flags.session.json', new Terminal(client, project)];
    const line = `--file greet.sh --output '*.md' --env A=b --verify -- sh -c 'cat greet.sh > $A$0.md' --file`;
    assert.deepEqual(await terminal.record(line, name), {});
    assert.match(project.read(name), /"path": "b--file.md"[^]*"echo hello\\n"/);
    assert.match(terminal.text, /The replay passed/);
  });

  it('offer every flag of the command line that is no question', async () => {
    const help = (await retake(project, ['record', '--help'])).stdout;
    const offered = await Promise.all(
      (['new', 'again'] as const).map((purpose) => client.ask('retake/lineOptions', { purpose })),
    );
    const flags = Array.from(help.matchAll(/^ {2}(?:-\w, )?(--[\w-]+)/gm), ([, flag]) => flag);
    assert.deepEqual(flags.filter((flag) => !offered.flat().some((option) => option.flag === flag)).sort(), [
      '--again',
      // The editor has a command for this: Add a Step.
      '--append',
      '--help',
      '--yes',
    ]);
  });

  it('accept a failure unasked with --allow-failure', async () => {
    const name = 'fails.session.json';
    await client.write({ [name]: fixtureText({ args: ['false'] }, exit({ code: 0 })) });
    await new Terminal(client, project).recordAgain([name], (shown) => `--allow-failure ${shown}`);
    assert.match(project.read(name), /"code": 1/);
  });

  it('say why a name will not do', async () => {
    const faultOf = (name: string) => client.ask('retake/targetFault', { target: project.path(name) });
    assert.match((await faultOf('old.session.json')) ?? '', /exists already/);
    assert.match((await faultOf('greet.sh/a.session.json')) ?? '', /greet.sh: it is not a folder/);
    assert.deepEqual([await faultOf('free/a.session.json'), await faultOf('.')], [null, null]);
  });

  for (const [commandLine, fault] of Object.entries({
    'A=b': /names no program/,
    '--verify': /names no program/,
    '--fiel a cat': /unknown option '--fiel' .*--file/,
    '--styles top': /only with --terminal/,
    '--terminal --size big top': /COLSxROWS/,
  })) {
    it(`refuse "${commandLine}" in the box`, async () =>
      assert.match((await client.ask('retake/commandFault', { commandLine })) ?? '', fault));
  }

  it('say why a line is no command', async () => {
    assert.match(
      (await client.ask('retake/commandFault', { commandLine: "echo 'open" })) ?? '',
      /never closed/,
    );
    assert.equal(await client.ask('retake/commandFault', { commandLine: 'echo shut' }), null);
  });
});
