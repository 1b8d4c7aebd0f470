import assert from 'node:assert/strict';
import { existsSync, readFileSync, rmSync } from 'node:fs';
import { answer, get } from '../peers/support';
import { exit, shell, stdout } from '../support/fixtures';
import { TestProject } from '../support/project';
import { Client } from './client';
import { Terminal } from './terminals';

const [OLD, NEW] = [shell('echo new', stdout('old\n')), shell('echo new', stdout('new\n'))];

describe("the server's history", () => {
  let client: Client;
  const project = TestProject.create({ 'retake.jsonc': '{}' });
  const state = TestProject.create();
  before(async () => {
    client = await Client.start(project, { env: { XDG_STATE_HOME: state.root } });
  });
  after(() => client.stop());

  const pathsOf = (names: string[]) => names.map((name) => project.path(name));
  const bless = (...names: string[]) => client.ask('retake/bless', { paths: pathsOf(names) });
  const undo = (change?: string) => client.ask('retake/undo', { change });
  const textsOf = (...names: string[]) => names.map((name) => project.read(name));
  async function changed(...names: string[]): Promise<void> {
    await client.write(Object.fromEntries(names.map((name) => [name, OLD])));
    await client.run(names);
  }
  async function record(name: string): Promise<string | undefined> {
    const terminal = new Terminal(client, project);
    assert.deepEqual(await terminal.record('--unattended echo hello', name), {});
    return (await terminal.next('saved')).change;
  }

  it('undoes the bless that is named, once, whatever came after it', async () => {
    const [a, b] = ['a.session.json', 'b.session.json'];
    await changed(a, b);
    const first = await bless(a);
    await bless(b);
    assert.deepEqual((await undo(first.change)).toReplay, pathsOf([a]));
    assert.deepEqual(textsOf(a, b), [OLD, NEW]);
    assert.deepEqual(await undo(first.change), { restored: [], toReplay: [], removed: [], refused: [] });
    assert.deepEqual(textsOf(a, b), [OLD, NEW]);
    assert.deepEqual(
      (await client.ask('retake/history', {})).slice(0, 2).map(({ title }) => title),
      [`Undo of the bless of ${a}`, `Bless of ${b}`],
    );
  });

  it('goes further back with each undo that names nothing', async () => {
    const [a, b] = ['c.session.json', 'd.session.json'];
    await changed(a, b);
    await bless(a);
    await bless(b);
    await undo();
    assert.deepEqual(textsOf(a, b), [NEW, OLD]);
    await undo();
    assert.deepEqual(textsOf(a, b), [OLD, OLD]);
  });

  it('gets past changes that the user has taken back by other means', async () => {
    const [a, b, gone] = ['e.session.json', 'f.session.json', 'gone.session.json'];
    await changed(a, b);
    await bless(a);
    await bless(b);
    await record(gone);
    rmSync(project.path(gone));
    await client.write({ [b]: OLD });
    for (const path of pathsOf([gone, b]))
      assert.deepEqual((await undo()).refused, [{ path, reason: 'it is already as it was before.' }]);
    assert.deepEqual((await undo()).restored, pathsOf([a]));
  });

  it('makes one change of two blesses that overlap, and lets an undo wait for both', async () => {
    const names = Array.from({ length: 43 }, (_, index) => `many/${index}.session.json`);
    await changed(...names);
    const [first, second, undone] = await Promise.all([bless(...names), bless(...names), undo()]);
    assert.deepEqual([first.blessed.length, second], [43, { blessed: [], refused: [], unseen: [] }]);
    assert.deepEqual([undone.restored.length, undone.refused], [43, []]);
    assert.deepEqual(new Set(textsOf(...names)), new Set([OLD]));
  });

  it('restores what was recorded again, replays nothing, and leaves a later recording alone', async () => {
    const [again, later] = ['again.session.json', 'later.session.json'];
    await client.write({ [again]: OLD });
    const { change } = await new Terminal(client, project).recordAgain([again]);
    const renewed = project.read(again);
    await record(later);
    const undone = await undo(change);
    assert.deepEqual([undone.restored, undone.toReplay, undone.removed], [pathsOf([again]), [], []]);
    assert.deepEqual([project.read(again), existsSync(project.path(later))], [OLD, true]);
    assert.deepEqual((await undo(undone.change)).toReplay, []);
    assert.equal(project.read(again), renewed);
  });

  it('updates requests whose text changed too only when told to, as a change that can be named', async () => {
    const name = 'web/a.session.json';
    const old = shell('curl -s ${peer.api.url}/a?n=2; echo', get('/a?n=1'), answer('ok'), stdout('old\n'));
    await client.write({ 'web/retake.jsonc': '{"peers": {"api": {"protocol": "http"}}}', [name]: old });
    const { id } = await client.ask('retake/previewAmend', { paths: pathsOf([name]) });
    assert.deepEqual(await client.ask('retake/amend', { id }), {
      amended: [],
      changed: pathsOf([name]),
      refused: [],
    });
    const { change } = await client.ask('retake/amend', { id, allowChanged: true });
    assert.equal(project.read(name), old.replace('n=1', 'n=2'));
    await record('after-amend.session.json');
    await undo(change);
    assert.equal(project.read(name), old);
  });

  it('names the later change that stands in the way of an undo', async () => {
    const name = 'twice.session.json';
    await changed(name);
    const first = await bless(name);
    const second = await new Terminal(client, project).recordAgain([name], () => 'echo newer');
    assert.match(
      (await undo(first.change)).refused[0]?.reason ?? '',
      /Undo that first: Repeat recording of twice/,
    );
    await undo(second.change);
    await undo(first.change);
    assert.equal(project.read(name), OLD);
  });

  it('keeps a copy of a recording that an undo deletes, and brings it back, but not over another file', async () => {
    const name = 'kept.session.json';
    const change = await record(name);
    const text = project.read(name);
    const { removed, copy = '', change: deletion } = await undo(change);
    assert.deepEqual([removed, existsSync(project.path(name))], [pathsOf([name]), false]);
    assert.ok(copy.startsWith(state.root));
    assert.equal(readFileSync(copy, 'utf8'), text);
    const back = await undo(deletion);
    assert.equal(project.read(name), text);

    const { change: again } = await undo(back.change);
    await client.write({ [name]: OLD });
    assert.equal((await undo(again)).refused.length, 1);
    assert.equal(project.read(name), OLD);
  });

  it('does not delete a recording that has been edited', async () => {
    const name = 'edited.session.json';
    const change = await record(name);
    const edited = shell('true', exit({ code: 0 }));
    await client.write({ [name]: edited });
    assert.match((await undo(change)).refused[0]?.reason ?? '', /edited since/);
    assert.equal(project.read(name), edited);
  });

  it('takes back the masks that were accepted after a recording, with that recording', async () => {
    const [name, terminal] = ['masked.session.json', new Terminal(client, project)];
    const recorded = terminal.record(`--verify sh -c 'echo took $$ms'`, name);
    await terminal.answer('Add them', 'y\r');
    await recorded;
    const text = project.read(name);
    assert.match(text, /"masks"/);
    const { removed, refused, change } = await undo();
    assert.deepEqual([removed, refused], [pathsOf([name]), []]);
    await undo(change);
    assert.equal(project.read(name), text);
  });

  it('deletes nothing where it cannot keep a copy', async () => {
    const own = TestProject.create({ 'not-a-folder': '' });
    const other = await Client.start(own, { env: { XDG_STATE_HOME: own.path('not-a-folder') } });
    await new Terminal(other, own).record('--unattended echo hello', 'a.session.json');
    const { refused } = await other.ask('retake/undo', {}).finally(() => other.stop());
    assert.match(refused[0]?.reason ?? '', /cannot keep a copy in .*not-a-folder/);
    assert.ok(existsSync(own.path('a.session.json')));
  });
});
