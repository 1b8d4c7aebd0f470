import assert from 'node:assert/strict';
import { mkdirSync, renameSync } from 'node:fs';
import { FileChangeType } from 'vscode-languageserver/node';
import { shell } from '../support/fixtures';
import { until } from '../support/processes';
import { TestProject, type Files } from '../support/project';
import { Client } from './client';

const { Created, Changed, Deleted } = FileChangeType;
const A = 'a.session.json';
const PASSING = shell('true');

describe("the server's watching", () => {
  let client: Client;
  let project: TestProject;
  async function start(files: Files): Promise<void> {
    project = TestProject.create({ 'retake.jsonc': '{}', [A]: PASSING, 'lib/code': '', ...files });
    client = await Client.start(project);
    await client.run([A]);
  }
  /** The fixtures that fall due along with `name`. */
  async function dueWith(name: string): Promise<string[]> {
    await until(() => client.due.has(name));
    const due = [...client.due].sort();
    client.due.clear();
    return due;
  }
  /** The end of a run tells the standings at once. */
  async function outdated(): Promise<number> {
    await client.run([]);
    return client.fixtureStates.outdated.length;
  }
  const unwatched = () => client.ask('retake/unwatched', { paths: [project.path(A)] });
  afterEach(() => client.stop());

  it('takes any file of the project for a source, but no fixture, with no "watch"', async () => {
    await start({});
    await client.write({ 'b.session.json': PASSING, '.retake-1.tmp': '' });
    assert.deepEqual([await dueWith('b.session.json'), await outdated()], [['b.session.json'], 0]);
    await client.write({ 'lib/code': 'new' });
    assert.deepEqual([await dueWith(A), await outdated()], [[A, 'b.session.json'], 1]);
    assert.deepEqual(await unwatched(), []);
  });

  it('says where no source is watched', async () => {
    await start({ 'retake.jsonc': '{"watch": ["src/**"]}' });
    assert.match((await unwatched()).join(), /^No source is watched in "project-/);
  });

  it('takes for output what each build writes, until someone else writes it', async () => {
    await start({ 'retake.jsonc': '{"build": ["sh", "-c", "sleep 0.02; echo $$ >built"]}' });
    await client.tellOfEvents(Created, 'built');
    await dueWith(A);
    await client.run([A]);
    await client.tellOfEvents(Changed, 'built');
    await until(() => client.ownOutput.includes('built'));
    assert.deepEqual([await outdated(), client.due.size], [0, 0]);
    await client.write({ built: 'by hand' });
    await dueWith(A);
  });

  it('reruns the fixtures of a config that breaks', async () => {
    await start({});
    await client.write({ 'retake.jsonc': '{' });
    await dueWith(A);
  });

  it('takes a folder that moves for its fixtures and sources', async () => {
    await start({
      'retake.jsonc': '{"watch": ["lib/**/*.c"]}',
      'lib/sub/a.c': '',
      'old/in/b.session.json': PASSING,
    });
    const move = async (from: string, to: string) => {
      renameSync(project.path(from), project.path(to));
      await client.tellOfEvents(Deleted, from);
      await client.tellOfEvents(Created, to);
    };
    const moved = 'new/in/b.session.json';
    await move('old', 'new');
    assert.deepEqual(await dueWith(moved), [moved]);
    await move('lib/sub', 'away');
    assert.deepEqual(await dueWith(A), [A, moved]);
    await move('away', 'lib/back');
    assert.deepEqual(await dueWith(A), [A, moved]);
  });

  it('hears inside new nested folders, of which the editor reports only the top', async function () {
    if (process.platform !== 'linux') this.skip();
    await start({});
    mkdirSync(project.path('a/b/c'), { recursive: true });
    project.write({ 'a/first.session.json': PASSING });
    await client.tellOfEvents(Created, 'a');
    await dueWith('a/first.session.json');
    project.write({ 'a/b/c/deep.session.json': PASSING });
    assert.deepEqual(await dueWith('a/b/c/deep.session.json'), ['a/b/c/deep.session.json']);
  });
});
