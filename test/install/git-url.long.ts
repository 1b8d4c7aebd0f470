import assert from 'node:assert/strict';
import { pathToFileURL } from 'node:url';
import { REPOSITORY } from '../support/project';
import { checkInstallFrom } from './check-install';

describe('installing from a git URL', function () {
  this.timeout(600_000);

  it('gives a command that records, replays and blesses, and a library with types', async () => {
    const project = await checkInstallFrom(`git+${pathToFileURL(REPOSITORY).href}`);
    assert.match(project.read('node_modules/retake/dist/types/api/index.d.ts'), /launch/);
  });
});
