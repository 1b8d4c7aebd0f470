// Bundled with a suite, and run inside the extension host.
import { inspect } from 'node:util';
import Mocha from 'mocha';
import { type Outcome, type SuiteResult, writeResult } from './result';

export async function runSuite(loadSuite: () => void, resultFile: string): Promise<void> {
  const result: SuiteResult = { finished: false, outcomes: [] };
  // Written at every step, so that a killed host still shows how far it got.
  const update = (change: Partial<SuiteResult>) => writeResult(resultFile, Object.assign(result, change));
  const record = (outcome: Outcome) => update({ outcomes: [...result.outcomes, outcome] });

  try {
    const mocha = new Mocha({ ui: 'bdd', timeout: 30_000, forbidOnly: true, reporter: Mocha.reporters.Base });
    // Mocha defines describe and it only for files that it loads itself.
    mocha.suite.emit('pre-require', globalThis, __filename, mocha);
    loadSuite();
    await new Promise((resolve) => {
      mocha
        .run(resolve)
        .on('test', (test) => update({ lastStarted: test.fullTitle() }))
        .on('pending', (test) => record({ state: 'skipped', title: test.fullTitle() }))
        .on('pass', (test) => {
          record({ state: 'passed', title: test.fullTitle(), milliseconds: test.duration ?? 0 });
        })
        .on('fail', (test, error) => {
          record({ state: 'failed', title: test.fullTitle(), stack: explain(error) });
        });
    });
  } catch (error) {
    record({ state: 'failed', title: 'loading the suite', stack: explain(error) });
  }
  update({ finished: true });
}

function explain(error: unknown): string {
  if (!(error instanceof Error)) return inspect(error);
  const stack = error.stack ?? '';
  const text = stack.includes(error.message) ? stack : `${error.message}\n${stack}`;
  return error.cause === undefined ? text : `${text}\nCaused by: ${explain(error.cause)}`;
}
