import { extension } from './harness';
import './results.suite';
import './bless.suite';

/* One editor serves both suites, since starting it takes about as long as either. */
before(async () => {
  await extension().activate();
});
