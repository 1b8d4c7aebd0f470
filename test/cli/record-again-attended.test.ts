import assert from 'node:assert/strict';
import { existsSync } from 'node:fs';
import { inputOf, recordedOutput } from '../../src/model/channels';
import { eventsOf } from '../../src/model/fixture';
import { fixtureText, shell, stdin, stdout } from '../support/fixtures';
import { needsProgram } from '../support/needs';
import { parsed } from '../support/parsed';
import { TestProject } from '../support/project';
import { KEYS, startOnTerminal } from '../support/terminal';

const A = 'a.session.json';
const B = 'b.session.json';
const CLEAR_LINE = '\x15';
const printed = (project: TestProject) => recordedOutput(parsed(project.read(A))).stdout;

/** Waits for each text in turn, and types its keys. Returns the exit status. */
async function converse(
  project: TestProject,
  flags: string[],
  ...turns: [shown: string | RegExp, keys: string][]
): Promise<number | null> {
  const terminal = startOnTerminal(project, ['record', '--again', '.', ...flags]);
  for (const [shown, keys] of turns) {
    await terminal.waitFor(shown);
    terminal.type(keys);
  }
  return (await terminal.done).status;
}

describe('retake record --again, on a terminal', () => {
  before(function () {
    needsProgram(this, 'python3', '--version');
  });

  it('asks first, and by default runs nothing', async () => {
    const project = TestProject.create({ [A]: fixtureText({ args: ['touch', '${retake.root}/ran'] }) });
    assert.equal(await converse(project, [], [/touch .*Upstreams: .*Record 1 fixture again\?/s, '\r']), 2);
    assert.equal(existsSync(project.path('ran')), false);
  });

  it('runs an edited command, for this run only', async () => {
    const project = TestProject.create({ [A]: fixtureText({ args: ['echo', 'own'] }, stdout('own\n')) });
    const status = await converse(
      project,
      [],
      ['again?', 'e\r'],
      ['echo own', `${CLEAR_LINE}echo 'a  b'\r`],
      ['again?', 'y\r'],
      ['Undo', '\r'],
    );
    assert.equal(status, 0);
    assert.equal(printed(project), 'a  b\n');
    assert.deepEqual(parsed(project.read(A)).steps[0].args, ['echo', 'own']);
  });

  it('undoes to the byte', async () => {
    const old = `\ufeff${shell('echo new', stdout('old\n'))}`;
    const project = TestProject.create({ [A]: old });
    const status = await converse(
      project,
      [],
      ['again?', 'y\r'],
      [/Recorded a\.session\.json again.*Undo/s, 'y\r'],
      ['Restored', ''],
    );
    assert.equal(status, 0);
    assert.equal(project.read(A), old);
  });

  it('leaves a new question to the person, also with more jobs than fixtures', async () => {
    const project = TestProject.create({ [A]: shell('printf "Wipe? [y/N] "; read a; echo "got $a"') });
    assert.equal(await converse(project, ['--yes', '--jobs', '2'], ['PROMPT', 'n\r']), 0);
    assert.equal(printed(project), 'Wipe? [y/N] got n\n');
  });

  it('notes that the person closed stdin', async () => {
    const project = TestProject.create({ [A]: shell('cat') });
    assert.equal(await converse(project, ['--yes'], ['PROMPT', KEYS.end]), 0);
    assert.equal(parsed(project.read(A)).steps[0].stdinClosed, true);
  });

  it('asks for a typed password anew, feeds the input before it, and stores neither value', async () => {
    const script = 'printf "User: "; read u; printf "Password: "; read p; echo "$u has $p, ${#p} long"';
    const typed = '${secret.TYPED_1}';
    const project = TestProject.create({
      [A]: shell(
        script,
        stdout('User: '),
        stdin('ada\n'),
        stdout('Password: '),
        stdin(`${typed}\n`),
        stdout('old\n'),
      ),
    });
    const terminal = startOnTerminal(project, ['record', '--again', '.', '--yes']);
    await terminal.waitFor(/PROMPT.*Password/);
    terminal.type('made-up-pw\r');
    const { status, shown } = await terminal.done;
    assert.equal(status, 0);
    assert.equal(printed(project), `User: Password: ada has ${typed}, 10 long\n`);
    assert.deepEqual(eventsOf(parsed(project.read(A)), 'stdin').map(inputOf), ['ada\n', `${typed}\n`]);
    assert.doesNotMatch(shown + project.read(A), /made-up-pw|retake-secret/);
  });

  for (const jobs of ['1', '2']) {
    it(`asks about each new failure in turn, in spite of --yes, with --jobs ${jobs}`, async () => {
      const old = shell('exit 3');
      const project = TestProject.create({ [A]: old, [B]: old });
      const question = /now exits 3.*all the same\?/s;
      assert.equal(
        await converse(project, ['--yes', '--jobs', jobs], [question, '\r'], [question, 'y\r']),
        2,
      );
      assert.deepEqual([A, B].map((name) => project.read(name) === old).sort(), [false, true]);
    });
  }
});
