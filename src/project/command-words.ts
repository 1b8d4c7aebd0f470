import path from 'node:path';

/** These start the command that follows their own options. */
const LEADS =
  /^(?:env|xargs|time|timeout|nice|nohup|setsid|stdbuf|exec|command|if|then|elif|else|while|until|do|!|\{)$/;
/** An option, a variable, a duration, or xargs's "{}". */
const OPERAND = /^(?:-|\w+=|\d[\d.]*[smhd]?$|\{\}$)/;
const SHELL = /^(?:ba|da|z|k)?sh$/;
const TOKEN = /(?:\$\{[^}]*\}|'[^']*'|"(?:[^"\\]|\\.)*"|\\.|[^\s;&|()`'"\\])+|[;&|()`\n]/gs;
const SEPARATOR = /^[;&|()`\n]$/;

/** The commands that a command line evidently starts: itself, or those behind `env`, in `sh -c '…'` and the like. */
export function commandsIn(args: readonly string[]): string[][] {
  const start = args.findIndex((arg) => !OPERAND.test(arg) && !LEADS.test(path.basename(arg)));
  if (start === -1) return [];
  const command = args.slice(start);
  const option = SHELL.test(path.basename(command[0] ?? ''))
    ? command.findIndex((arg) => /^-[a-z]*c[a-z]*$/.test(arg))
    : -1;
  return [command, ...(option === -1 ? [] : splitScript(command[option + 1] ?? '').flatMap(commandsIn))];
}

function splitScript(script: string): string[][] {
  const commands: string[][] = [[]];
  for (const token of script.match(TOKEN) ?? []) {
    if (SEPARATOR.test(token)) commands.push([]);
    else commands.at(-1)?.push(token.replace(/^(['"])(.*)\1$/s, '$2'));
  }
  return commands;
}
