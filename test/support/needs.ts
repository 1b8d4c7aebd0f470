import { spawnSync } from 'node:child_process';

/** Skips the test or suite, saying why, if `missing` is a reason. Under CI nothing may be missing, so it fails. */
export function skipIfMissing(context: Mocha.Context, missing: string | undefined): void {
  if (missing === undefined) return;
  if (process.env.CI) throw new Error(`${missing}, and CI may not skip tests`);
  console.log(`    skipped: ${missing}`);
  context.skip();
}

export function needsProgram(context: Mocha.Context, program: string, ...versionArgs: string[]): void {
  const works = spawnSync(program, versionArgs, { stdio: 'ignore' }).status === 0;
  skipIfMissing(context, works ? undefined : `"${program}" is not installed`);
}
