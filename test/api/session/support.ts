import { createRequire } from 'node:module';
import path from 'node:path';
import type * as Library from '../../../src/api/index';
import { retakeJson, verdicts } from '../../support/cli';
import { REPOSITORY, type TestProject } from '../../support/project';

export const LIBRARY = path.join(REPOSITORY, 'dist', 'api.js');

/** The built one, since it starts the built worker. */
export const { launch } = createRequire(__filename)(LIBRARY) as typeof Library;

export const sh = (script: string) => ['sh', '-c', script];

/** For a wait that has to fail at once: the test's own timeout comes first. */
export const NEVER = { timeoutMs: 600_000 };

export async function replayAll(project: TestProject): Promise<Record<string, string>> {
  return verdicts(await retakeJson(project, ['run']));
}

export async function failureOf(work: Promise<unknown>): Promise<string> {
  const error = await work.then(
    () => undefined,
    (thrown: unknown) => thrown,
  );
  if (!(error instanceof Error)) throw new Error('it did not fail');
  return error.message;
}

// Extra certificates can triple the start of each worker, and no test leaves loopback.
delete process.env.NODE_EXTRA_CA_CERTS;
