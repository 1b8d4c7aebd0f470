import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { retake } from '../../support/cli';
import { cramFile, fixtureText, stdout } from '../../support/fixtures';
import { needsProgram } from '../../support/needs';
import { TestProject } from '../../support/project';
import { assertCounts, countsIn, LCOV, namesUnder } from './lcov';

/** The one that Debian's python3-coverage is for. */
const PYTHON = '/usr/bin/python3';

const SOURCES = {
  'app.py': `"""A docstring is no line of code."""
import builtins, multiprocessing, os, subprocess, sys  # 2
import generated  # 2


def work():  # 2
    print("forked")  # 1


if sys.argv[1] == "environment":  # 2
    print([name for name in os.environ if "COVER" in name],  # 1
          builtins.customized)
elif sys.argv[1] == "children":  # 1
    subprocess.run([sys.executable, os.path.join(sys.path[0], "child.py")])  # 1
    process = multiprocessing.get_context("fork").Process(target=work)  # 1
    process.start()  # 1
    process.join()  # 1
elif sys.argv[1] == "unused":  # 0
    print("never")  # 0
else:  # pragma: no cover
    print("excluded")
`,
  'child.py': '\ufeffprint("child", flush=True)  # 1\r\n',
};

describe('line coverage of Python', () => {
  before(function () {
    needsProgram(this, PYTHON, '-c', 'import coverage');
  });

  it("measures child processes, by the project's settings for reports, and leaves only the LCOV file", async () => {
    const project = TestProject.create({
      ...SOURCES,
      'generated.py': 'TABLE = 1\n',
      'site/sitecustomize.py': 'import builtins\nbuiltins.customized = True\n',
      '.coveragerc': '[run]\nbranch = true\nrelative_files = true\nparallel = true\nomit = generated.py\n',
      'retake.jsonc': JSON.stringify({
        programs: { app: [PYTHON, '-B', '${retake.root}/app.py'] },
        env: { PYTHONPATH: '${retake.root}/site', PYTHONDONTWRITEBYTECODE: '1' },
        fixtures: ['*.session.json', '*.t'],
      }),
      'environment.session.json': fixtureText({ args: ['app', 'environment'] }, stdout('[] True\n')),
      'children.t': cramFile('$ app children', 'child', 'forked'),
    });
    const atStart = namesUnder(project);
    const { status, stderr } = await retake(project, ['run', '--coverage']);
    assert.deepEqual([status, stderr], [0, '']);
    assertCounts(project.read(LCOV), SOURCES);
    assert.deepEqual(namesUnder(project), [...atStart, 'coverage', LCOV].sort());
  });

  it('measures the weather example', async () => {
    const project = TestProject.copyOfExample('weather').replace('retake.jsonc', '"python3"', `"${PYTHON}"`);
    assert.equal((await retake(project, ['run', '--coverage'])).status, 0);
    const retry = project
      .read('weather.py')
      .split('\n')
      .findIndex((line) => line.includes('Trying again'));
    assert.equal(countsIn(project.read(LCOV))['weather.py']?.[retry + 1], 1);
  });

  it('names the interpreter that lacks coverage.py', async () => {
    const project = TestProject.create({
      'app.py': 'print("a")\n',
      'a.session.json': fixtureText(
        { args: ['${retake.root}/venv/bin/python', '${retake.root}/app.py'] },
        stdout('a\n'),
      ),
    });
    execFileSync(PYTHON, ['-m', 'venv', '--without-pip', project.path('venv')]);
    const { status, stdout: report, stderr } = await retake(project, ['run', '--coverage']);
    assert.match(report, /1 passed/);
    assert.ok(stderr.includes(`Run "${project.path('venv/bin/python')} -m pip install coverage"`), stderr);
    assert.equal(status, 2);
  });
});
