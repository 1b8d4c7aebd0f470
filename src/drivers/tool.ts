import { describeMissing, findExecutable } from '../os/executable';
import type { Command } from '../os/launch';
import type { Finished } from '../os/supervise';
import { Placeholders } from '../project/placeholders';
import { userEnvironment } from './prepare/environment';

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

/** To be done before a message quotes the output, since it may cut a secret in two. */
export function withoutSecrets(finished: Finished, { redactor }: Pick<Placeholders, 'redactor'>): Finished {
  const { stdout, stderr } = finished;
  return { ...finished, stdout: redactor.hide(stdout), stderr: redactor.hide(stderr) };
}
