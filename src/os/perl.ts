import { findExecutable } from './executable';
import { RUNS_SHELL_SCRIPTS } from './platform';

const TEE_CALLS: Partial<Record<string, number>> = { x64: 276, arm64: 77 };

/** The number of tee(2), which copies what a pipe holds and leaves it there. 0 on a system that has none. */
export const TEE_CALL = (process.platform === 'linux' ? TEE_CALLS[process.arch] : undefined) ?? 0;

/** Why `findPerl` found none. */
export const NEEDS_PERL = RUNS_SHELL_SCRIPTS
  ? 'a stand-in for a program needs Perl, which is not found. Install it.'
  : 'a stand-in for a program does not work on Windows. Run Retake under WSL.';

/** The system's own comes first, since a version manager's may not work in a run's environment. */
export function findPerl(): string | undefined {
  return RUNS_SHELL_SCRIPTS
    ? findExecutable('perl', '/', { PATH: `/usr/bin:${process.env.PATH ?? ''}` })
    : undefined;
}
