import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { symlinkSync } from 'node:fs';
import { chooseDriver } from '../../src/drivers/drivers';
import { readSource, relativePath } from '../../src/os/disk';
import { discover } from '../../src/project/discover';
import { Projects } from '../../src/project/projects';
import { retakeJson, verdicts } from '../support/cli';
import { shell, stdout } from '../support/fixtures';
import { needsProgram } from '../support/needs';
import { TestProject, type Files } from '../support/project';

function holding(names: string[], files: Files = {}): TestProject {
  return TestProject.create({ ...Object.fromEntries(names.map((name) => [name, shell('true')])), ...files });
}

function found(project: TestProject, targets = ['.']): string[] {
  const paths = targets.map((target) => project.path(target));
  const { fixtures } = discover(paths, new Projects(readSource, [project.root], chooseDriver), true);
  return fixtures.map((file) => relativePath(project.root, file));
}

/** Of the fixtures `wanted` and `unwanted`, a search must find the first. */
function check(wanted: string[], unwanted: string[], files?: Files): void {
  assert.deepEqual(found(holding([...wanted, ...unwanted], files)), wanted.toSorted());
}

describe('discovery', () => {
  it('finds both default patterns, outside .git and node_modules', () => {
    check(
      ['a.session.json', '.hidden/b.session.json', 'cmd/testdata/sessions/x/c.json'],
      ['a.json', 'testdata/b.json', '.git/a.session.json', 'x/node_modules/y/a.session.json'],
    );
  });

  it('follows nested ignore files', () => {
    check(
      ['a/keep.tmp.session.json', 'a/top.session.json', 'b/own.session.json', 'a/out/a.session.json'],
      [
        'x.tmp.session.json',
        'a/x.tmp.session.json',
        'top.session.json',
        'a/own.session.json',
        'b/out/a.session.json',
      ],
      { '.gitignore': '*.tmp.*\r\n/top.*\r\nout/\r\n', 'a/.gitignore': '!keep.*\nown.*\n!out/\n' },
    );
  });

  it('finds a tracked file that matches an ignore rule', function () {
    needsProgram(this, 'git', '--version');
    const project = holding(['out/tracked.session.json', 'out/loose.session.json'], {
      '.gitignore': 'out\n',
    });
    // A git hook's variables would point these commands at the repository that is being tested.
    const options = { cwd: project.root, env: { PATH: process.env.PATH } };
    execFileSync('git', ['init', '-q'], options);
    execFileSync('git', ['add', '-f', 'out/tracked.session.json'], options);
    assert.deepEqual(found(project), ['out/tracked.session.json']);
  });

  it('takes what is named, ignored or not, and each once', () => {
    const project = holding(['out/a.session.json', 'out/b.tmp.session.json', 'plain.txt'], {
      '.git/HEAD': '',
      '.gitignore': 'out\n*.tmp.*\n',
    });
    assert.deepEqual(found(project, ['out', 'out/a.session.json', 'plain.txt']), [
      'out/a.session.json',
      'plain.txt',
    ]);
  });

  it('passes over other JSON in testdata/sessions, but not what does not parse', () => {
    check(['testdata/sessions/broken.json', 'testdata/sessions/half.json'], [], {
      'testdata/sessions/broken.json': '{"a": ',
      'testdata/sessions/half.json': '{"a": 1, "events": []}',
      'testdata/sessions/object.json': '{"a": 1}',
      'testdata/sessions/list.json': '[1]',
    });
  });

  it("uses the nearest config's patterns, also negated ones", () => {
    check(
      ['cases/a.json', 'cases/deep/b.json', 'cases/pkg/c.session.json'],
      ['a.session.json', 'cases/wip/a.json', 'cases/a.draft.json', 'cases/pkg/d.json'],
      {
        'retake.jsonc': '{"fixtures": ["./cases/**/*.json", "!cases/wip", "!**/*.draft.json"]}',
        'cases/pkg/retake.jsonc': '{}',
      },
    );
  });

  it('does not follow a link to a folder', () => {
    const project = holding(['a/a.session.json']);
    symlinkSync('..', project.path('a/loop'));
    assert.deepEqual(found(project), ['a/a.session.json']);
  });

  it('runs a fixture under nested roots once, with the nearest config alone', async () => {
    const script = "echo $WHO $OUTER; cat '${retake.root}/mark'";
    const project = TestProject.create({
      'retake.jsonc': '{"env": {"WHO": "repo", "OUTER": "1"}}',
      'pkg/retake.jsonc': '{"env": {"WHO": "pkg"}}',
      'pkg/mark': 'inner',
      'pkg/x/a.session.json': shell(script, stdout('pkg\ninner')),
    });
    const { results } = await retakeJson(project, ['run', '.', 'pkg']);
    assert.deepEqual(
      results.map(({ verdict }) => verdict),
      ['passed'],
    );
  });

  it('takes the work tree as root where there is no config', async () => {
    const project = TestProject.create({
      '.git/HEAD': 'top',
      'a/a.session.json': shell("cat '${retake.root}/.git/HEAD'", stdout('top')),
    });
    assert.deepEqual(verdicts(await retakeJson(project, ['run'], { cwd: 'a' })), {
      'a.session.json': 'passed',
    });
  });

  it('keeps fixtures of one name apart, and takes an odd name literally', async () => {
    const odd = 'my dir/a+(1) [x].json';
    const project = holding(['a/help.json', odd, 'my dir/a+(1) x.json'], {
      'retake.jsonc': '{"fixtures": ["*/*.json"]}',
      'b/help.json': shell('false'),
    });
    assert.deepEqual(verdicts(await retakeJson(project, ['run', 'a', 'b', odd])), {
      'a/help.json': 'passed',
      'b/help.json': 'diverged',
      [odd]: 'passed',
    });
  });
});
