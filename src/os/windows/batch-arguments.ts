/*
 * Windows starts a .cmd or .bat file only through cmd.exe. That reads the line once to start the file, and again
 * where the file passes on %*. cross-spawn escapes for the second reading only in a project's own npm programs.
 */

const NPM_PROGRAM = /node_modules[\\/]\.bin[\\/][^\\/]+\.cmd$/i;

export function isBatchFile(file: string): boolean {
  return /\.(?:cmd|bat)$/i.test(file);
}

/** Throws for arguments that cmd.exe would act on. A quote within one ends the quoting of all that follows. */
export function checkBatchArguments(file: string, args: readonly string[]): void {
  const refusal = (what: string) =>
    new Error(`a .cmd program cannot be given ${what}. Map it to its script under "programs"`);
  const line = args.join(' ');
  if (/[\r\n]/.test(line)) throw refusal('a line break');
  if (!NPM_PROGRAM.test(file) && /"[^]*[&|<>^]/.test(line)) throw refusal('a quote before one of & | < > ^');
}
