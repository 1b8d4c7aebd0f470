/*
 * Windows starts a .cmd or .bat file, as npm's programs are, only through cmd.exe. That reads the line once to start
 * the file, and again where the file passes on %*, so each of its special characters is escaped twice.
 */

const SPECIAL = /[()%!^"<>&|;, \t]/g;

export function isBatchFile(file: string): boolean {
  return /\.(?:cmd|bat)$/i.test(file);
}

/** The arguments of cmd.exe, to be passed verbatim. It throws for one that cannot stay text. */
export function batchArguments(file: string, args: readonly string[]): string[] {
  if (args.some((arg) => /[\r\n]/.test(arg)))
    throw new Error('a .cmd program cannot be given a line break. Map it to its script under "programs"');
  const escape = (text: string) => text.replace(SPECIAL, '^$&');
  // As the C runtime splits a command line: backslashes count double before a quote.
  const quote = (arg: string) =>
    `"${arg.replace(/(\\*)("|$)/g, (_, slashes: string, end: string) => slashes + slashes + (end && '\\"'))}"`;
  return [
    '/d',
    '/s',
    '/c',
    `"${[escape(file), ...args.map((arg) => escape(escape(quote(arg))))].join(' ')}"`,
  ];
}
