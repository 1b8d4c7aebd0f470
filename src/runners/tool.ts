import { Placeholders } from '../project/placeholders';
import { userEnvironment } from './environment';
import { describeMissing, findExecutable } from './executable';
import type { Command } from './launch';

/** A build or harness command, to run in `cwd` with the user's environment; or why it cannot be. */
export function toolCommand(
  template: readonly string[],
  cwd: string,
  values: Record<string, [string]>,
  remedy: string,
): Command | string {
  const placeholders = new Placeholders(values);
  const [argv0 = '', ...args] = template.map((arg) => placeholders.expand(arg));
  const env = userEnvironment(cwd);
  const executable = findExecutable(argv0, cwd, env);
  return executable ? { executable, argv0, args, cwd, env } : describeMissing(argv0, cwd, remedy);
}
