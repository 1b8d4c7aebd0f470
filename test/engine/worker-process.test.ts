import assert from 'node:assert/strict';
import { nameScratchFolder } from '../../src/engine/worker-process';
import { retakeJson, verdicts } from '../support/cli';
import { shell, stdout } from '../support/fixtures';
import { TestProject } from '../support/project';

describe('a worker', () => {
  it('has a scratch folder whose name is always of one length', () => {
    assert.equal(new Set(Array.from({ length: 5000 }, () => nameScratchFolder().length)).size, 1);
  });

  it('passes on an empty NODE_EXTRA_CA_CERTS as empty', async () => {
    const fixture = shell('env | grep CA_CERTS', stdout('NODE_EXTRA_CA_CERTS=\n'));
    const project = TestProject.create({
      'retake.jsonc': '{"passEnv": ["NODE_EXTRA_CA_CERTS"]}',
      'a.session.json': fixture,
      'b.session.json': fixture,
    });
    const report = await retakeJson(project, ['run'], { env: { NODE_EXTRA_CA_CERTS: '' } });
    assert.deepEqual(Object.values(verdicts(report)), ['passed', 'passed']);
  });
});
