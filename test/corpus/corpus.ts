import { existsSync } from 'node:fs';
import path from 'node:path';
import { skipIfMissing } from '../support/needs';

/** A path in the folder of Lightning Loop's fixtures, which is not part of this repository. */
export function inCorpus(...names: string[]): string {
  return path.resolve(process.env.RETAKE_LOOP_CORPUS ?? '', ...names);
}

export function needsCorpus(this: Mocha.Context): void {
  const present = Boolean(process.env.RETAKE_LOOP_CORPUS) && existsSync(inCorpus('sessions'));
  skipIfMissing(this, present ? undefined : "RETAKE_LOOP_CORPUS does not name a folder of Loop's fixtures");
}
