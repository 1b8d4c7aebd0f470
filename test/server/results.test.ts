import assert from 'node:assert/strict';
import { existsSync } from 'node:fs';
import { exit, shell, stdout } from '../support/fixtures';
import { until } from '../support/processes';
import { TestProject, type Files } from '../support/project';
import { Client, SERVER_ENV } from './client';

const A = 'a.session.json';
const IN_ROOT = '{"cwd": "${retake.root}"}';
const PRINTS = shell('cat prints', stdout('old\n'));
/** While "hold" exists, it takes its output, says so, and waits for "go". */
const HELD =
  'text=$(cat prints); if [ -e hold ]; then rm hold; touch held; until [ -e go ]; do sleep 0.02; done; fi; echo "$text"';

describe("the server's results", () => {
  let client: Client;
  let project: TestProject;
  async function start(files: Files, options?: Parameters<typeof Client.start>[1]): Promise<void> {
    project = TestProject.create({ 'retake.jsonc': IN_ROOT, ...files });
    client = await Client.start(project, options);
  }
  const bless = (shown?: string) => client.ask('retake/bless', { paths: [project.path(A)], shown });
  const isHeld = () => until(() => existsSync(project.path('held')));
  const becomesOutdated = () => until(() => client.fixtureStates.outdated.includes(project.path(A)));
  afterEach(() => client.stop());

  it('tell two deletions apart, so that an old button does not write the new one', async () => {
    const recorded = shell('cat prints', stdout('a\nb\nc\n'));
    await start({ [A]: recorded, prints: 'a\nc\n' });
    const [first] = await client.run([A]);
    project.write({ prints: 'a\n' });
    await client.run([A]);
    assert.deepEqual((await bless(first?.outputId)).blessed, []);
    assert.equal(project.read(A), recorded);
  });

  it('do not count a pass for a fixture that was edited while it ran', async () => {
    await start({ [A]: shell(HELD, stdout('old\n')), prints: 'old\n', hold: '' });
    const run = client.run([A]);
    await isHeld();
    await client.write({ [A]: shell('false'), go: '' });
    await run;
    assert.equal(await client.ask('retake/report', { path: project.path(A) }), null);
    await becomesOutdated();
  });

  it('are not overwritten by an older run that ends later', async () => {
    await start({ [A]: shell(HELD, stdout('old\n')), prints: 'broken\n', hold: '' });
    const older = client.run([A]);
    await isHeld();
    project.write({ prints: 'old\n' });
    assert.equal((await client.run([A]))[0]?.verdict, 'passed');
    project.write({ prints: 'broken\n', go: '' });
    await older;
    assert.equal((await client.ask('retake/report', { path: project.path(A) }))?.verdict, 'passed');
  });

  it('become outdated by a build that fails', async () => {
    const config = '{"cwd": "${retake.root}", "build": ["test", "!", "-e", "broken"]}';
    await start({ 'retake.jsonc': config, [A]: PRINTS, 'b.session.json': PRINTS, prints: 'new\n' });
    await client.run([A]);
    assert.deepEqual(client.fixtureStates.outdated, []);
    project.write({ broken: '' });
    await client.run(['b.session.json']);
    await becomesOutdated();
    assert.deepEqual((await bless()).blessed, []);
  });

  it('become outdated when an errored fixture is repaired', async () => {
    await start({ [A]: '{"metadata": {}}' });
    await client.run([A]);
    assert.deepEqual(client.fixtureStates.outdated, []);
    await client.write({ [A]: shell('true') });
    await becomesOutdated();
  });

  it('become outdated when a watched source changes, and current again by a replay', async () => {
    await start({
      'retake.jsonc': '{"cwd": "${retake.root}", "watch": ["prints"]}',
      [A]: PRINTS,
      prints: 'old\n',
    });
    await client.run([A]);
    assert.deepEqual(client.fixtureStates.outdated, []);
    await client.write({ prints: 'new\n' });
    await becomesOutdated();
    await client.run([A]);
    assert.deepEqual(client.fixtureStates.outdated, []);
  });

  it('stop falling due, but stay outdated, where each build writes among its sources', async () => {
    const config = { watch: ['src/*'], build: ['node', '-e', 'fs.writeFileSync("src/stamp", "")'] };
    await start({ 'retake.jsonc': JSON.stringify(config), 'src/code': '', [A]: shell('true') });
    const due: boolean[] = [];
    for (const name of ['stamp', 'stamp', 'stamp', 'stamp', 'code']) {
      await client.run([A]);
      const before = client.dueNotices;
      await client.tellOfChanges(`src/${name}`);
      await becomesOutdated();
      due.push(client.dueNotices > before);
    }
    assert.deepEqual(due, [true, true, true, false, true]);
  });

  it('move with the lines of a diverged fixture', async () => {
    const text = shell('false', exit({ code: 0 }));
    await start({ [A]: text });
    await client.run([A]);
    const line = async () => parseInt((await client.lenses(A))[0] ?? '');
    const before = await line();
    await client.write({ [A]: `\n\n${text}` });
    assert.equal(await line(), before + 2);
  });

  it('follow an unwatched config above the open folder', async () => {
    const name = `pkg/${A}`;
    await start({ [name]: PRINTS, prints: 'new\n' }, { folder: 'pkg' });
    await client.run([name]);
    project.replace('retake.jsonc', '{"cwd"', '{"timeoutMs": 20000, "cwd"');
    await client.run([name]);
    assert.deepEqual(client.fixtureStates.blessable, [project.path(name)]);
  });

  it('show no secret that an old fixture holds', async () => {
    const value = SERVER_ENV.MADE_UP_TOKEN;
    await start({
      'retake.jsonc': '{"secrets": ["MADE_UP_TOKEN"]}',
      [A]: shell('echo new', stdout(`old ${value}\n`)),
    });
    const shown = [
      await client.run([A]),
      await client.ask('retake/changes', {}),
      await client.ask('retake/transcript', { path: project.path(A), side: 'expected' }),
    ];
    for (const each of shown.map((part) => JSON.stringify(part))) {
      assert.ok(each.includes('value of MADE_UP_TOKEN') && !each.includes(value), each);
    }
  });

  it('are not made in an untrusted workspace', async () => {
    await start({ [A]: shell('touch ran') }, { trusted: false });
    await assert.rejects(client.run([A]), /not trusted/);
    await assert.rejects(bless(), /not trusted/);
    assert.equal(existsSync(project.path('ran')), false);
  });
});
