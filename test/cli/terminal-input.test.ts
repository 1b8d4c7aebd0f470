import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { existsSync, mkdirSync, symlinkSync } from 'node:fs';
import { retake } from '../support/cli';
import { TestProject } from '../support/project';
import { startOnTerminal } from '../support/terminal';

const A = 'a.session.json';
const recording = (...flags: string[]) => ['record', A, '--verify', ...flags, '--', '/bin/sh', 'run.sh'];

async function answer(project: TestProject, flags: string[], turns: string[][], env?: NodeJS.ProcessEnv) {
  const terminal = startOnTerminal(project, recording(...flags), env);
  for (const [shown = '', typed = ''] of turns) {
    await terminal.waitFor(shown);
    terminal.type(typed);
  }
  return terminal.done;
}

for (const flags of [[], ['--terminal']]) {
  describe(`what is typed ${flags.length > 0 ? 'on a terminal' : 'on pipes'}`, () => {
    it('is stored unless it is a password, which is announced by its prompt and can be overruled', async () => {
      const prompts = {
        'Max tokens per request: ': '2048',
        'Token name: ': 'deploy',
        'Token (A+): ': 'zq7zq8',
      };
      const script = Object.keys(prompts).map((prompt) => `printf '${prompt}'; read x`);
      const turns = Object.entries(prompts).map(([prompt, typed]) => [prompt, `${typed}\r`]);
      const project = TestProject.create({ 'run.sh': script.join('\n') });
      const typed = (where: TestProject) =>
        Array.from(where.read(A).matchAll(/"text": "(.*)\\[rn]"/g), ([, text]) => text);

      const { shown } = await answer(project, flags, turns);
      assert.deepEqual(typed(project), ['2048', 'deploy', '${secret.TYPED_1}']);
      const announced = shown.split('\n').filter((line) => line.includes('taken for a password'));
      assert.equal(announced.length, 1, shown);
      assert.match(announced.join(), /at "Token \(A\+\):"/);
      assert.doesNotMatch(announced.join() + project.read(A), /zq7/);
      assert.match(shown, /The replay passed/);

      const [advice = ''] = /"plainPrompts": \[.*\]/.exec(shown) ?? [];
      const overruled = TestProject.create({ 'run.sh': script.join('\n'), 'retake.jsonc': `{${advice}}` });
      const second = await answer(overruled, flags, turns);
      assert.deepEqual(typed(overruled), ['2048', 'deploy', 'zq7zq8']);
      assert.doesNotMatch(second.shown, /taken for a password/);
      assert.match(second.shown, /The replay passed/);
    });

    it('is not recorded at a password prompt where stty is missing', async () => {
      const project = TestProject.create({ 'run.sh': `printf 'Password: '; read x` });
      const { status, shown } = await answer(project, flags, [], { PATH: withoutStty(project) });
      assert.match(shown, /"stty".* is missing/);
      assert.deepEqual([status, existsSync(project.path(A))], [2, false]);
    });
  });
}

describe('a line of 5,000 characters', () => {
  const LINE = 'x'.repeat(5000);
  const SCRIPT = `printf 'Text: '; head -n 1 | wc -c`;

  it("is said to be cut by the program's terminal", async () => {
    const project = TestProject.create({ 'run.sh': SCRIPT });
    const { stderr } = await retake(project, recording('--terminal'), { input: `${LINE}\n` });
    assert.match(stderr, /a typed line is longer than the \d+ bytes[^]*The replay passed/);
  });

  it("is not sent once the person's terminal has cut it, and can be typed in parts", async function () {
    if (process.platform !== 'linux') this.skip();
    const project = TestProject.create({ 'run.sh': SCRIPT });
    const half = LINE.slice(2500);
    await answer(
      project,
      [],
      [
        ['Text: ', `${LINE}\r`],
        ['so it was not sent', `${half}\x04${half}\r`],
      ],
    );
    assert.match(project.read(A), /5001/);
  });
});

/** A PATH with only Python, which the test's terminal needs. */
function withoutStty(project: TestProject): string {
  const python = spawnSync('python3', ['-c', 'import sys; print(sys.executable)'], { encoding: 'utf8' });
  mkdirSync(project.path('bin'));
  symlinkSync(python.stdout.trim(), project.path('bin/python3'));
  return project.path('bin');
}
