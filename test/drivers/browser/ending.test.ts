import assert from 'node:assert/strict';
import { existsSync, readdirSync } from 'node:fs';
import { HAS_PROC_FOLDER } from '../../../src/os/platform';
import { startRetake } from '../../support/cli';
import { action, flow, needsBrowser, pages, siteProject } from '../../support/flows';
import { skipIfMissing } from '../../support/needs';
import { processesNaming, until } from '../../support/processes';
import { TestProject } from '../../support/project';

describe('a browser flow that is cut short', () => {
  for (const signal of ['SIGINT', 'SIGKILL'] as const)
    it(`leaves no browser, server or folder after ${signal}`, async function () {
      needsBrowser(this);
      skipIfMissing(this, HAS_PROC_FOLDER ? undefined : 'this system has no /proc');
      const waiting = [action('wait', { selector: 'never' }), { ...action('reload'), time_ms: 60_000 }];
      const project = siteProject({
        ...pages({ start: '<img src="/mark">' }),
        'a.session.json': flow('start', waiting),
      });
      const temp = TestProject.create().root;
      const { child, done } = startRetake(project, ['run'], { env: { TMPDIR: temp } });
      await until(() => existsSync(project.path('marked')));
      // The command, its worker, the server, and the browser's own.
      assert.ok(processesNaming(temp).length > 5);
      child.kill(signal);
      assert.notEqual((await done).status, 0);
      await until(() => processesNaming(temp).length === 0);
      assert.deepEqual(readdirSync(temp), []);
    });
});
