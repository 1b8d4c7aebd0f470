import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { existsSync, readdirSync, utimesSync } from 'node:fs';
import path from 'node:path';
import { resultFor, retake, retakeJson } from '../support/cli';
import { fixtureText, stdout } from '../support/fixtures';
import { needsProgram } from '../support/needs';
import { TestProject, type Files } from '../support/project';

const FIXTURE = 'hello.session.json';
const DECOY = '#!/bin/sh\necho decoy\n';

/** Runs init in a project whose `notes` prints "notes one", with an installed `notes` first on PATH. */
async function initialised(files: Files, variables: NodeJS.ProcessEnv = {}, project = TestProject.create()) {
  project.write({ [FIXTURE]: fixtureText({ args: ['notes', 'x'] }, stdout('notes one\n')), ...files });
  const installed = TestProject.create({ notes: DECOY });
  const env = { PATH: [installed.root, process.env.PATH].join(path.delimiter), ...variables };
  const call = await retake(project, ['init'], { env });
  assert.equal(call.status, 0, call.stderr);
  assert.deepEqual((await retakeJson(project, ['doctor'], { env })).problems, []);

  const replay = async () => resultFor(await retakeJson(project, ['run'], { env }), FIXTURE);
  const assertFollows = async (source: string, afterEdit?: () => void) => {
    const before = await replay();
    assert.equal(before.verdict, 'passed', before.reason + before.diff);
    project.replace(source, 'one', 'two');
    afterEdit?.();
    const after = await replay();
    assert.equal(after.verdict, 'changed', after.reason);
    assert.match(after.diff, /\+ ?notes two/);
  };
  return { project, assertFollows };
}

describe('retake init', () => {
  it('says what it found and what to do next', async () => {
    const project = TestProject.create({ 'app/package.json': '{"name": "notes", "bin": "cli.js"}' });
    assert.deepEqual(await retake(project, ['init', 'app']), {
      status: 0,
      stderr: '',
      stdout: `Wrote app/retake.jsonc
  Found in package.json: notes

Next:
  cd app
  retake doctor
  retake record help.session.json -- notes --help
  retake run
`,
    });
  });

  it('never replaces a config', async () => {
    const project = TestProject.create({ 'retake.jsonc': '{ /* mine */ }' });
    const { status, stderr } = await retake(project, ['init']);
    assert.deepEqual([status, project.read('retake.jsonc')], [2, '{ /* mine */ }']);
    assert.match(stderr, /already exists/);
  });

  it('refuses a bad manifest or a missing folder, and writes nothing', async () => {
    const project = TestProject.create({ 'Cargo.toml': '[package]\nname = \n' });
    const [bad, missing] = [await retake(project, ['init']), await retake(project, ['init', 'absent'])];
    assert.deepEqual([bad.status, missing.status, readdirSync(project.root)], [2, 2, ['Cargo.toml']]);
    assert.match(bad.stderr, /^Cargo\.toml:2:\d+: error: invalid TOML/);
    assert.match(missing.stderr, /"absent" is not a folder/);
  });

  it('writes nothing that a Go harness would warn of', async () => {
    const project = TestProject.copyOfExample('stock').write({
      'package.json': '{"bin": {"web": "web.js"}}',
    });
    assert.match((await retake(project, ['init'])).stdout, /Found a Go harness/);
    const { status, problems } = await retakeJson(project, ['check']);
    assert.deepEqual([status, problems], [0, []]);
  });

  describe("has replays run the project's current code", () => {
    it('for Node', async () => {
      const { assertFollows } = await initialised({
        'package.json': JSON.stringify({
          name: 'notes',
          bin: 'dist/cli.js',
          scripts: { build: 'mkdir -p dist && cp cli.js dist' },
        }),
        'cli.js': 'console.log("notes one");\n',
      });
      await assertFollows('cli.js');
    });

    it('for Rust, wherever Cargo is told to build', async function () {
      needsProgram(this, 'cargo', '--version');
      const { assertFollows } = await initialised(
        {
          'Cargo.toml': '[workspace]\nmembers = ["cli"]\nresolver = "2"\n',
          'cli/Cargo.toml':
            '[package]\nname = "notes-cli"\nversion = "0.1.0"\nedition = "2021"\n[features]\ncli = []\n[[bin]]\nname = "notes"\npath = "src/main.rs"\nrequired-features = ["cli"]\n',
          'cli/src/main.rs': 'fn main() { println!("notes one"); }\n',
          '.cargo/config.toml': '[build]\ntarget-dir = "elsewhere"\n',
          'target/debug/notes': DECOY,
        },
        { CARGO_TARGET_DIR: TestProject.create().root },
      );
      await assertFollows('cli/src/main.rs');
    });

    it('for Go, beside a second manifest with a build', async function () {
      needsProgram(this, 'go', 'version');
      const { project, assertFollows } = await initialised({
        'go.mod': 'module example.com/tools\n\ngo 1.20\n',
        'cmd/notes/main.go': 'package main\n\nimport "fmt"\n\nfunc main() { fmt.Println("notes one") }\n',
        'package.json': JSON.stringify({ bin: { web: 'dist/web.js' }, scripts: { build: 'mkdir -p dist' } }),
      });
      await assertFollows('cmd/notes/main.go');
      assert.ok(existsSync(project.path('dist')));
    });

    const PRINT =
      'import sys\ndef main():\n    assert sys.argv[1:] == ["x"]\n    print(sys.argv[0], "one")\n';

    it('for Python, despite an installed package and bytecode that looks current', async function () {
      needsProgram(this, 'python3', '--version');
      const venv = TestProject.create();
      execFileSync('python3', ['-m', 'venv', '--without-pip', venv.path('.venv')]);
      const python = venv.path('.venv/bin/python');
      const site = execFileSync(python, ['-c', 'import site; print(site.getsitepackages()[0])'], {
        encoding: 'utf8',
      });
      new TestProject(site.trim()).write({
        'notes/__init__.py': '',
        'notes/cli.py': 'def main(): print("decoy")\n',
      });
      const { project, assertFollows } = await initialised(
        {
          'pyproject.toml': '[project]\nname = "notes"\n[project.scripts]\nnotes = "notes.cli:main"\n',
          'src/notes/__init__.py': '',
          'src/notes/cli.py': PRINT,
        },
        {},
        venv,
      );
      assert.match(project.read('retake.jsonc'), /\.venv\/bin\/python/);
      const backdate = () => utimesSync(project.path('src/notes/cli.py'), 1e9, 1e9);
      backdate();
      execFileSync(python, ['-m', 'py_compile', project.path('src/notes/cli.py')]);
      const files = () => readdirSync(project.path('src'), { recursive: true }).sort();
      const before = files();
      await assertFollows('src/notes/cli.py', backdate);
      assert.deepEqual(files(), before);
    });

    it('for a flat Python package with a __main__', async function () {
      needsProgram(this, 'python3', '--version');
      const { project, assertFollows } = await initialised({
        'pyproject.toml': '[project]\nname = "notes"\n',
        'notes/__init__.py': '',
        'notes/__main__.py': `${PRINT}if __name__ == "__main__":\n    main()\n`,
      });
      await assertFollows('notes/__main__.py');
      assert.deepEqual(readdirSync(project.path('notes')).sort(), ['__init__.py', '__main__.py']);
    });
  });
});
