import assert from 'node:assert/strict';
import { execFile, spawnSync } from 'node:child_process';
import { promisify } from 'node:util';
import { REPOSITORY, TestProject } from '../support/project';

describe('the lock on installing an editor', () => {
  it('lets one process in at a time, though its last owner died', async () => {
    const project = TestProject.create({ [`lock/${spawnSync('true').pid}`]: '', turns: '' });
    const code = `const [lock, turns] = process.argv.slice(1);
      require('./test/editor/lock').withLock(lock, async () => {
        fs.appendFileSync(turns, '(');
        child_process.execFileSync(process.execPath, ['-e', '']);
        fs.appendFileSync(turns, ')');
      })`;
    const args = ['--require', 'tsx/cjs', '-e', code, project.path('lock'), project.path('turns')];
    await Promise.all([1, 2, 3].map(() => promisify(execFile)(process.execPath, args, { cwd: REPOSITORY })));
    assert.equal(project.read('turns'), '()()()');
  });
});
