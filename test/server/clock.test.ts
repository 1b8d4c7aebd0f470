import assert from 'node:assert/strict';
import { LEAP_DAY } from '../support/clock';
import { shellWith, stdout } from '../support/fixtures';
import { TestProject } from '../support/project';
import { Client } from './client';
import { Terminal } from './terminals';

const A = 'a.session.json';

describe('the clock in the editor', () => {
  let client: Client;
  const project = TestProject.create({
    [A]: shellWith({ format: 2, clock_start_unix: LEAP_DAY }, 'date +%F', stdout('2020-02-29\n')),
  });
  const verdict = async (name: string) => (await client.run([name]))[0]?.verdict;
  before(async () => {
    client = await Client.start(project);
  });
  after(() => client.stop());

  it("is the first quick fix where only today's date differs", async () => {
    const [report] = await client.run([A]);
    assert.match(report?.messages.at(-1)?.text ?? '', /--clock frozen/);
    const actions = await client.actions(A, '2020-02-29');
    const [first] = actions;
    assert.equal(first?.title, 'Freeze the clock at the time of the recording');
    assert.deepEqual(
      actions.filter(({ isPreferred }) => isPreferred),
      [first],
    );
    await client.apply(first);
    assert.equal(await verdict(A), 'passed');
  });

  it('is offered after a recording, and is an option of recording again', async () => {
    const [name, terminal] = ['b.session.json', new Terminal(client, project)];
    const recorded = terminal.record('--verify date +%F', name);
    await terminal.answer('Freeze the clock', '\r');
    await recorded;
    assert.match(project.read(name), /"clock": "frozen"/);
    await terminal.recordAgain([name], (shown) => `--clock running ${shown}`);
    assert.match(project.read(name), /"clock": "running"/);
    assert.equal(await verdict(name), 'passed');
  });
});
