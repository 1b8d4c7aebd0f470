import './bless.suite';
import './changes.suite';
import './debug.suite';
import { extension } from './harness';
import './mcp.suite';
import './results.suite';
import './settings.suite';
import './steps.suite';

/* One editor serves these suites, since starting it takes about as long as any of them. */
before(async () => {
  await extension().activate();
});
