import assert from 'node:assert/strict';
import { chooseDriver } from '../../src/drivers/drivers';
import { readSource } from '../../src/os/disk';
import { Projects } from '../../src/project/projects';
import { isWatched } from '../../src/project/watched';
import { TestProject, type Files } from '../support/project';

const GIT = { '.git/HEAD': '', '.gitignore': 'out/\n' };

/** Those of `names` that the config in `folder` watches. */
function watched(folder: string, config: object, names: string[], files: Files = {}): string[] {
  const project = TestProject.create({ ...files, [`${folder}/retake.jsonc`]: JSON.stringify(config) });
  const setting = new Projects(readSource, [project.root], chooseDriver).settingOf(
    project.path(`${folder}/a.session.json`),
  );
  assert.ok(setting.ok);
  return names.filter((name) => isWatched(setting.value, project.path(name)));
}

describe('what is watched', () => {
  it('is by default all of the project that may be a source', () => {
    const sources = ['cli.js', 'lib/deep/util.js', '.env', 'templates/a.txt'];
    const others = ['out/cli', 'node_modules/x/a.js', '.git/index', '.vscode/settings.json', 'run.log'];
    const temporary = ['.cli.js.swp', 'cli.js~', '.retake-1.tmp', 'lib/__pycache__/a.pyc'];
    assert.deepEqual(watched('.', {}, [...sources, ...others, ...temporary], GIT), sources);
  });

  it('is only what "watch" names, where there is one', () => {
    assert.deepEqual(watched('.', { watch: ['src'] }, ['src/a.c', 'b.c']), ['src/a.c']);
    assert.deepEqual(watched('.', { watch: [] }, ['src/a.c', 'b.c']), []);
  });

  it('leaves the project only where the config does', () => {
    const names = ['tests/helper.sh', 'bin/cli', 'src/cli.c'];
    const programs = { cli: ['${retake.root}/../bin/cli'] };
    assert.deepEqual(watched('tests', { env: { WAIT: 'wait...' } }, names, GIT), ['tests/helper.sh']);
    assert.deepEqual(watched('tests', { programs }, names, GIT), names);
    assert.deepEqual(watched('tests', { build: ['make', '-C', '..'] }, names, GIT), names);
    assert.deepEqual(watched('tests', { programs }, names), ['tests/helper.sh', 'bin/cli']);
  });
});
