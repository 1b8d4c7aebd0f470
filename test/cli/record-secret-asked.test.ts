import assert from 'node:assert/strict';
import { retake } from '../support/cli';
import { fixtureText, stdout } from '../support/fixtures';
import { needsProgram } from '../support/needs';
import { TestProject } from '../support/project';
import { startOnTerminal } from '../support/terminal';

const NAME = 'a.session.json';
const TOKEN = '9f8e7d6c5b4a3928';
const COMMAND = ['sh', '${retake.root}/cli.sh', '--token'];
const FILES = {
  'cli.sh': 'echo "$2" | tee "$(dirname "$0")/got"\n',
  [NAME]: fixtureText({ args: [...COMMAND, '${secret.KEY}'] }, stdout('old\n')),
};

describe('retake record --again, with a secret that is not set', () => {
  function assertUsedAndHidden(project: TestProject, shown: string): void {
    assert.equal(project.read('got'), `${TOKEN}\n`);
    assert.match(project.read(NAME), /"\$\{secret\.KEY\}\\n"/);
    for (const text of [project.read(NAME), shown]) assert.ok(!text.includes(TOKEN), text);
  }

  it('asks for it on a terminal, unseen', async function () {
    needsProgram(this, 'python3', '--version');
    const project = TestProject.create(FILES);
    const terminal = startOnTerminal(project, ['record', '--again', NAME, '--yes']);
    await terminal.waitFor('the secret KEY');
    terminal.type(`${TOKEN}\r`);
    const { status, shown } = await terminal.done;
    assert.equal(status, 0, shown);
    assertUsedAndHidden(project, shown);
  });

  it('takes it from its place in the command', async () => {
    const project = TestProject.create(FILES);
    const call = await retake(project, ['record', '--again', NAME, '--yes', '--', ...COMMAND, TOKEN]);
    assertUsedAndHidden(project, call.stdout + call.stderr);
  });
});
