import { splitCommandLine, withLiteralBackslashes } from '../base/shell-words';

/** The arguments of a command that a person has typed on this platform, or what is wrong with it. */
export function splitTypedCommand(line: string): string[] | string {
  return splitCommandLine(process.platform === 'win32' ? withLiteralBackslashes(line) : line);
}
