import assert from 'node:assert/strict';
import { checkCases } from '../support/cases';
import { resultFor, retake, retakeJson, verdicts } from '../support/cli';
import { exit, fixtureText, shell, shellWith, stdout } from '../support/fixtures';
import { TestProject } from '../support/project';

const script = (text: string) => `#!/bin/sh\n${text}\n`;
const current = (text: string, printed: string, more = {}) =>
  shellWith({ format: 2, ...more }, text, stdout(printed));
const direct = (args: string[], printed: string) => fixtureText({ format: 2, args }, stdout(printed));

describe('child programs', () => {
  const installed = TestProject.create({
    notes: script('echo installed'),
    unbuilt: script('echo installed'),
    tool: script('echo installed'),
    wrapped: script('echo "wrapped $A $*"; notes'),
    managed: script('PATH=${PATH%%"${0%/*}":*}${PATH#*"${0%/*}":} exec managed "$@"'),
    'system/managed': script('echo "managed $*"'),
  });
  const env = { PATH: `${installed.root}:${installed.path('system')}:${process.env.PATH ?? ''}` };
  const files = {
    'notes.sh': 'if [ "$1" = again ]; then notes inner; else echo "own $*"; fi\n',
    'bin/tool': script('echo own tool'),
    endless: script('endless'),
  };
  const programs = {
    notes: ['sh', '${retake.root}/notes.sh'],
    node: ['node', '--no-warnings'],
    wrapped: ['env', 'A=1', 'wrapped', '-x'],
    managed: ['managed', '-m'],
    unbuilt: ['${retake.root}/out/unbuilt'],
    endless: ['./endless'],
    odd: ['echo', `it's $HOME`],
  };
  const SPAWN =
    "require('child_process').execFileSync(process.argv[1], process.argv.slice(2), {stdio: 'inherit'})";

  checkCases(
    {
      'reach a shell': [current(`notes 'a  b' "*"`, 'own a  b *\n'), 'passed'],
      'reach env': [direct(['env', 'notes', 'x'], 'own x\n'), 'passed'],
      'reach xargs': [current('echo x | xargs notes', 'own x\n'), 'passed'],
      'reach a subprocess': [direct(['node', '-e', SPAWN, 'notes', 'x'], 'own x\n'), 'passed'],
      'reach a setup command': [
        current('cat f', 'own x\n', { setup: [['sh', '-c', 'notes x >f']] }),
        'passed',
      ],
      'reach the mapped program itself': [direct(['notes', 'again'], 'own inner\n'), 'passed'],
      "come before a fixture's own PATH": [current('notes x', 'own x\n', { env }), 'passed'],
      'keep a mapping text': [current('odd', "it's $HOME\n"), 'passed'],
      'add their arguments once at each level': [
        direct(
          ['node', '-e', SPAWN, 'node', '-p', 'process.execArgv[0] + process.execArgv[1]'],
          '--no-warnings-p\n',
        ),
        'passed',
      ],
      'may name themselves behind a wrapper': [current('wrapped y', 'wrapped 1 -x y\nown \n'), 'passed'],
      'may do so as the command': [direct(['wrapped', 'y'], 'wrapped 1 -x y\nown \n'), 'passed'],
      'may name a version manager that searches PATH again': [
        current('managed y', 'managed -m y\n'),
        'passed',
      ],
      'stop a script that starts its own name': [
        shellWith({ format: 2 }, 'endless 2>&1 | grep -c "without end"', stdout('1\n')),
        'passed',
      ],
      'do not fall through to an installed program': [
        shellWith({ format: 2 }, 'unbuilt 2>/dev/null', exit({ code: 127 })),
        'passed',
      ],
      'cannot be blessed away when one is not built': [
        current('unbuilt; echo a', 'a\n'),
        'diverged',
        /not found/,
      ],
      'have a placeholder': [current('command -v notes', '${retake.programs}/notes\n'), 'passed'],
      'leave format 1 as it was': [shell('notes', stdout('installed\n')), 'passed'],
      'come before the folders of "path", and those before PATH': [
        current(
          'tool; echo $PATH | tr : "\\n" | grep -v "/\\.[0-9]$" | head -n 2',
          'own tool\n${retake.programs}\n${retake.root}/bin\n',
        ),
        'passed',
      ],
    },
    { config: { programs, path: ['bin'] }, files, env },
  );

  describe('that hold a value of the run', () =>
    checkCases(
      Object.fromEntries(
        ['one', 'another'].map((run) => [
          `get those of ${run}`,
          [current('at', '${retake.work}\n'), 'passed'],
        ]),
      ),
      { config: { programs: { at: ['echo', '${retake.work}'] } } },
    ));

  it('warn where a child evidently gets the installed one', async () => {
    const project = TestProject.create({
      ...files,
      'retake.jsonc': JSON.stringify({ programs }),
      'shell.session.json': shell('true && notes | cat', stdout('installed\n')),
      'env.session.json': fixtureText({ args: ['env', 'A=1', 'notes'] }, stdout('installed\n')),
      'word.session.json': shell('echo notes', stdout('notes\n')),
      'itself.session.json': fixtureText({ args: ['notes'] }, stdout('own \n')),
      'new.session.json': current('notes', 'own \n'),
    });
    const { problems, status } = await retakeJson(project, ['run'], { env });
    assert.equal(status, 0);
    assert.deepEqual(problems.map(({ file }) => file).sort(), ['env.session.json', 'shell.session.json']);
    assert.match(problems[0]?.message ?? '', /the installed "notes".*"format": 2/);
  });

  it('warn of a missing folder of "path"', async () => {
    const project = TestProject.create({
      'retake.jsonc': '{"path": ["out"]}',
      'a.session.json': shell('true'),
    });
    const { problems } = await retakeJson(project, ['run']);
    assert.match(problems[0]?.message ?? '', /"\$\{retake.root\}\/out" does not exist/);
  });

  it('reach a terminal session, which passes in another folder', async () => {
    const all = { ...files, 'retake.jsonc': JSON.stringify({ programs }) };
    const [first, second] = [TestProject.create(all), TestProject.create(all)];
    const command = ['sh', '-c', 'notes x; command -v notes'];
    await retake(first, ['record', 'a.session.json', '--terminal', '--unattended', '--', ...command], {
      env,
    });
    assert.match(first.read('a.session.json'), /own x\\n",\s*"\$\{retake.programs\}\/notes/);
    second.write({ 'a.session.json': first.read('a.session.json') });
    const report = await retakeJson(second, ['run'], { env });
    assert.deepEqual(
      verdicts(report),
      { 'a.session.json': 'passed' },
      resultFor(report, 'a.session.json').diff,
    );
  });
});
