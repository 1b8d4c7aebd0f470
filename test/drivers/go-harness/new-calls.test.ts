import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { retake } from '../../support/cli';
import { event } from '../../support/fixtures';
import { TestProject } from '../../support/project';
import { addCommands, describeWithGo, fixturesOf, goTest, session, SESSIONS, stock } from './stock';

const call = (method: string, request: object, response: object) =>
  Object.entries({ request, response }).map(([role, payload]) =>
    event('grpc', { method: `/stock.Inventory/${method}`, event: role, payload }),
  );
const counted = (name: string, count: number) => call('GetItem', { name }, { name, count });
const REMOVED = call('RemoveItem', { name: 'pins' }, {});

describeWithGo('a new call under a Go harness with no config', () => {
  it('is added from the donor whose request the harness accepts, or as given', async () => {
    const project = stock({
      'new/check.json': session('check', ...REMOVED),
      'new/ping.json': session('ping'),
      'old/donor.json': session('help', ...counted('nails', 1), ...counted('pins', 2)),
    });
    const calling = (method: string) => `in.daemon.call(${method}, itemRequest{Name: "pins"}, &item{})`;
    addCommands(project, [], {
      check: `if err := ${calling('getItem')}; err != nil { return err }; return ${calling('removeItem')}`,
      ping: `return ${calling('"/stock.Inventory/Ping"')}`,
    });
    const before = fixturesOf(project);
    const ping = call('Ping', { name: 'pins' }, {});
    const env = {
      XDG_CACHE_HOME: TestProject.create().root,
      GOCACHE: execFileSync('go', ['env', 'GOCACHE'], { encoding: 'utf8' }).trim(),
    };
    const response = `Ping=${JSON.stringify(ping.map(({ data }) => data))}`;
    const { status, stdout, stderr } = await retake(
      project,
      ['amend', '--add-calls', '--yes', '--response', response, `${SESSIONS}/new`],
      { env },
    );
    assert.equal(status, 0, stderr);
    assert.match(stdout, /GetItem: a new call .*\n.*check\.json: answered as in .*donor\.json:\d+/);
    assert.deepEqual(fixturesOf(project), {
      ...before,
      'new/check.json': session('check', ...counted('pins', 2), ...REMOVED),
      'new/ping.json': session('ping', ...ping.map((each) => ({ ...each, time_ms: 0 }))),
    });
    const said = goTest(project);
    assert.deepEqual([said['new/check.json'], said['new/ping.json']], ['pass', 'pass']);
  });
});
