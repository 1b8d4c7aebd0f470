import assert from 'node:assert/strict';
import { existsSync } from 'node:fs';
import { retake, retakeJson, verdicts } from '../support/cli';
import { shell, stdout } from '../support/fixtures';
import { TestProject } from '../support/project';

function building(script: string): TestProject {
  const fixture = shell("cat '${retake.root}/built'", stdout('user\n'));
  return TestProject.create({
    'retake.jsonc': `{\n"build": ${JSON.stringify(['sh', '-c', script])}}`,
    'a.session.json': fixture,
    'sub/b.session.json': fixture,
  });
}

describe('build', () => {
  it("runs once, first, in the root, with the user's environment", async () => {
    const project = building('echo $OWN >>built; echo compiling');
    const call = await retake(project, ['run', '..', '--json', '--verbose'], {
      cwd: 'sub',
      env: { OWN: 'user' },
    });
    assert.equal(call.status, 0);
    assert.equal(project.read('built'), 'user\n');
    assert.match(call.stderr, /^compiling$/m);
    assert.equal(typeof JSON.parse(call.stdout), 'object');
  });

  it("errors its project's fixtures when it fails, and no others", async () => {
    const project = building('echo user >built; echo syntax error >&2; exit 3').write({
      'z/retake.jsonc': '{}',
      'z/c.session.json': shell('true'),
    });
    const report = await retakeJson(project, ['run']);
    assert.deepEqual(
      [report.status, ...Object.values(verdicts(report))],
      [2, 'errored', 'errored', 'passed'],
    );
    const { stdout: text } = await retake(project, ['run']);
    assert.deepEqual(text.match(/retake\.jsonc:.*\n.*/g), [
      'retake.jsonc:2: the build exited 3. Fix it, then run again.\n    syntax error',
    ]);
  });

  it('is not run by "check"', async () => {
    const project = building('touch built');
    assert.equal((await retake(project, ['check'])).status, 0);
    assert.equal(existsSync(project.path('built')), false);
  });
});
