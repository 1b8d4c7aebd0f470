import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import path from 'node:path';
import { retake, retakeJson, verdicts } from '../support/cli';
import { needsProgram } from '../support/needs';
import { TestProject } from '../support/project';

describe("Retake's own fixtures", () => {
  for (const [title, folder] of [
    ['of its command line', path.join(__dirname, 'sessions')],
    ['of the notes example', path.join(__dirname, '../../examples/notes')],
    ['of the cram example', path.join(__dirname, '../../examples/tally')],
    ['of the HTTP example', path.join(__dirname, '../../examples/weather')],
    ['of the WebSocket example', path.join(__dirname, '../../examples/chat')],
  ] as const) {
    it(`pass: those ${title}`, async () => {
      const { status, stdout, stderr } = await retake(new TestProject(folder), ['run']);
      assert.equal(status, 0, stdout + stderr);
    });
  }

  it('pass, and notice another namespace or host: those of the example with a proxy, a clock and a child', async function () {
    for (const program of ['python3', 'perl', 'cc']) needsProgram(this, program, '--version');
    const project = TestProject.copyOfExample('ship');
    const outcome = async () => Object.values(verdicts(await retakeJson(project, ['run'])));
    assert.deepEqual(await outcome(), ['passed', 'passed', 'passed']);
    project.replace('ship.py', '"staging": "staging"', '"staging": "production"');
    assert.deepEqual(await outcome(), ['passed', 'diverged', 'passed']);
    project.replace('ship.py', 'api.ship.test', 'other.ship.test');
    assert.deepEqual(await outcome(), ['diverged', 'diverged', 'diverged']);
  });

  it("are listed by the program's commands, not the shell's: those of the cram example", async () => {
    const { stdout } = await retake(TestProject.copyOfExample('tally'), ['list', '--json']);
    assert.deepEqual(
      (JSON.parse(stdout) as { commands: { command: string }[] }).commands.map(({ command }) => command),
      ['tally', 'tally add', 'tally drop', 'tally init', 'tally list'],
    );
  });

  it('pass under cram too: those of the cram example', function () {
    needsProgram(this, 'cram3', '--version');
    // cram leaves a file beside each test that fails.
    const { root } = TestProject.copyOfExample('tally');
    const { status, stdout } = spawnSync('cram3', ['tests'], { cwd: root, encoding: 'utf8' });
    assert.equal(status, 0, stdout);
    assert.match(stdout, /Ran 3 tests, 0 skipped, 0 failed/);
  });
});
