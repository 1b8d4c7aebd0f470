import assert from 'node:assert/strict';
import {
  filledConfiguration,
  unshielded,
  type Configuration,
} from '../../src/extension/launch-configuration';

/** `mapped` is the command under "programs". The fixture's own argument is "add". */
function fill(
  [executable = '', ...leadingArgs]: string[],
  own: Configuration,
  args = ['add'],
): Configuration {
  const site = { cwd: '/work', env: { A: '1' }, stdin: '/in', hasInput: true };
  return filledConfiguration(own, {
    kind: 'launch',
    name: '',
    configuration: '',
    executable,
    leadingArgs,
    args,
    ...site,
  });
}

describe('a launch configuration', () => {
  const cases: [string, string[], Configuration, Configuration][] = [
    ['a binary', ['/bin/notes', '-v'], {}, { program: '/bin/notes', args: ['-v', 'add'] }],
    [
      'a script',
      ['/bin/python3.12', '-X', 'dev', '/n.py', '-v'],
      {},
      { program: '/n.py', args: ['-v', 'add'] },
    ],
    ['a module', ['C:\\py\\python.exe', '-m', 'notes'], {}, { module: 'notes', args: ['add'] }],
    ['its own program', ['/bin/go', 'run', '.'], { program: '/src' }, { program: '/src', args: ['add'] }],
    ['its own module', ['/bin/python', '/n.py'], { module: 'notes' }, { module: 'notes', args: ['add'] }],
    [
      "Retake's variables, and its own arguments, folder and environment",
      ['/venv/python', '/n.py'],
      {
        python: '${retake.executable}',
        args: ['<', '${retake.stdin}'],
        cwd: '/else',
        env: { B: '${env:B}' },
      },
      { program: '/n.py', python: '/venv/python', args: ['add', '<', '/in'], env: { A: '1', B: '${env:B}' } },
    ],
  ];
  for (const [name, command, own, expected] of cases)
    it(`is filled for ${name}`, () =>
      assert.deepEqual(fill(command, own), { cwd: '/work', env: { A: '1' }, ...expected }));

  it('gets the environment as a list where its debugger wants that', () => {
    assert.deepEqual(fill(['/n'], { type: 'cppdbg' }).environment, [{ name: 'A', value: '1' }]);
  });

  it("shows the editor no variable in a fixture's text", () => {
    const filled = fill(['/n'], {}, ['${command:any}']);
    assert.doesNotMatch(JSON.stringify(filled), /\$\{/);
    assert.deepEqual(unshielded(filled).args, ['${command:any}']);
  });
});
