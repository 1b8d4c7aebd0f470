import path from 'node:path';
import crossSpawn from 'cross-spawn';
import { findExecutable } from '../executable';
import type { Command } from '../launch';
import { interpreterOf } from '../shebang';
import { checkBatchArguments, isBatchFile } from './batch-arguments';

/** What cross-spawn has besides its declared interface. */
interface Parser {
  _parse(file: string, args: readonly string[], options: object): { command: string; args: string[] };
}

/** Windows itself starts only binaries. With `verbatim`, the arguments are quoted already. It throws, saying why, if there is no way. */
export function asBinary(command: Command): Command & { verbatim?: boolean } {
  const { executable, args, cwd, env } = command;
  if (/\.(?:exe|com)$/i.test(executable)) return command;
  if (isBatchFile(executable)) {
    checkBatchArguments(executable, args);
    const byCmd = (crossSpawn as unknown as Parser)._parse(executable, args, { cwd, env });
    // The line starts with the path, escaped by carets. Wine's cmd.exe takes a space there only in quotes.
    const quoted = (line: string) => line.replace(/^"(?:\^.|[^ "])+/, () => `""${executable}"`);
    const line = executable.includes('%') ? byCmd.args : byCmd.args.map(quoted);
    return { executable: byCmd.command, args: line, cwd, env, verbatim: true };
  }
  const [interpreter, ...options] = interpreterOf(executable) ?? [];
  if (interpreter === undefined) throw new Error('it is no Windows program, and has no "#!" line');
  const name = path.basename(interpreter);
  const found = findExecutable(name, cwd, env);
  if (!found || !path.extname(found)) throw new Error(`its interpreter "${name}" is not on PATH`);
  return asBinary({ executable: found, args: [...options, executable, ...args], cwd, env });
}
