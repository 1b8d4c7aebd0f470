import { secretsOf } from '../../project/placeholders';
import type { Project } from '../../project/project';
import { Redactor } from '../../secrets/redactor';
import { commandLine } from '../../session/display';

/** A shell may have put a secret's value into the command, or the fixture is from before the secret was listed. */
export function shownCommand(args: readonly string[], project: Project): string {
  const redactor = new Redactor(secretsOf(project));
  return commandLine(args.map((arg) => redactor.hide(arg)));
}
