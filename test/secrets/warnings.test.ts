import assert from 'node:assert/strict';
import { retake } from '../support/cli';
import { TestProject } from '../support/project';

describe('a secret that a recording cannot hide', () => {
  it('is told of if it was piped in before its prompt', async () => {
    const args = ['record', 'a.session.json', '--', 'sh', '-c', 'read a; echo "Password: ok"'];
    const { stderr } = await retake(TestProject.create(), args, { input: 'hush-piped\n' });
    assert.match(stderr, /printed "Password:", and its input is stored as it is/);
  });

  it('is told of if it is printed shortened, and a bless takes it out', async () => {
    const project = TestProject.create({ 'retake.jsonc': '{"secrets": ["T"]}' });
    const args = ['record', 'a.session.json', '--', 'sh', '-c', 'echo $T | cut -c1-10'];
    const { stderr } = await retake(project, args, { env: { T: 'hush4f9a2c7e1b3d' } });
    assert.match(stderr, /\$\{secret\.T\} shortened[^]*Bless/);
    await retake(project, ['bless']);
    assert.doesNotMatch(project.read('a.session.json'), /hush/);
    assert.equal((await retake(project, ['run'])).status, 0);
  });
});
