import { commandLine } from '../../base/display';
import { secretsOf } from '../../project/placeholders';
import type { Project } from '../../project/project';
import { hideInCommand } from '../../secrets/command';
import { Redactor } from '../../secrets/redactor';

/** A shell may have put a secret's value into the command, or the fixture is from before the secret was listed. */
export function shownCommand(args: readonly string[], project: Project): string {
  return commandLine(withPlaceholders(args, project));
}

/** Nobody edits or agrees to this line, so it also leaves out what only the command calls a secret. */
export function echoOf(args: readonly string[], project: Project): string {
  return `$ ${commandLine(hideInCommand(withPlaceholders(args, project)))}`;
}

function withPlaceholders(args: readonly string[], project: Project): string[] {
  const redactor = new Redactor(secretsOf(project));
  return args.map((arg) => redactor.hide(arg));
}
