import path from 'node:path';
import type { LaunchDebuggee } from '../server/protocol';

export type Configuration = Record<string, unknown>;

export const STDIN_VARIABLE = '${retake.stdin}';
const EXECUTABLE_VARIABLE = '${retake.executable}';

/** Their debuggers take the script for the program. */
const INTERPRETER =
  /^(?:python|pypy|py|ruby|perl|php|lua|luajit|julia|Rscript|pwsh|bash|sh|zsh)[\d.]*(?:\.exe)?$/;
/** These take `environment`, a list, in place of `env`. */
const LISTS_ENVIRONMENT = ['cppdbg', 'cppvsdbg'];
/** The editor expands `${…}` anywhere in a configuration, even `${command:…}`. This keeps a fixture's text from that. */
const SHIELDED = '$\u{f0000}{';

/** The user's configuration with the command, folder and environment filled in. The result is for `unshielded`. */
export function filledConfiguration(own: Configuration, debuggee: LaunchDebuggee): Configuration {
  const given = mapStrings(debuggee, (text) => text.replaceAll('${', () => SHIELDED));
  const expanded = mapStrings(own, (text) =>
    text
      .replaceAll(STDIN_VARIABLE, () => given.stdin)
      .replaceAll(EXECUTABLE_VARIABLE, () => given.executable),
  );
  const { args, ...target } = commandOf(given, 'program' in own || 'module' in own);
  const listed = Object.entries(given.env).map(([name, value]) => ({ name, value }));
  return {
    ...target,
    ...expanded,
    args: [...args, ...listOf(expanded.args)],
    cwd: given.cwd,
    ...(LISTS_ENVIRONMENT.includes(String(own.type))
      ? { environment: [...listed, ...listOf(expanded.environment)] }
      : { env: { ...given.env, ...(expanded.env as object | undefined) } }),
  };
}

/** For a filled configuration, once the editor has expanded its own variables. */
export function unshielded<T>(configuration: T): T {
  return mapStrings(configuration, (text) => text.replaceAll(SHIELDED, () => '${'));
}

function commandOf(
  { executable, leadingArgs, args }: LaunchDebuggee,
  namesProgram: boolean,
): { program?: string; module?: string; args: string[] } {
  const words = [...leadingArgs, ...args];
  const at = INTERPRETER.test(path.win32.basename(executable)) ? words.findIndex(isScriptAt) : -1;
  // What `programs` puts first, such as "run ./cmd" after "go", only says which program is meant.
  if (at === -1) return namesProgram ? { args } : { program: executable, args: words };
  const key = words[at - 1] === '-m' ? 'module' : 'program';
  return { ...(!namesProgram && { [key]: words[at] }), args: words.slice(at + 1) };
}

function isScriptAt(word: string, index: number, words: readonly string[]): boolean {
  return !word.startsWith('-') && !['-X', '-W'].includes(words[index - 1] ?? '');
}

function listOf(value: unknown): unknown[] {
  return value === undefined ? [] : Array.isArray(value) ? value : [value];
}

function mapStrings<T>(value: T, change: (text: string) => string): T {
  return JSON.parse(JSON.stringify(value), (_, each: unknown) =>
    typeof each === 'string' ? change(each) : each,
  ) as T;
}
