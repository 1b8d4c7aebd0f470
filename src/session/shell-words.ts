const PIECE = /\s+|'[^']*'|"(?:[^"\\]|\\.)*"|\\.|[^\s'"\\]+|./gs;
/** What a shell would act on. Taking it as an argument would record something else than was meant. */
const OPERATOR = /[|&;<>`]|\$\(/;

/** The arguments of a command line with a POSIX shell's quoting, and none of its expansions; or what is wrong with it. */
export function splitCommandLine(line: string): string[] | string {
  const args: string[] = [];
  let word: string | undefined;
  for (const [piece] of `${line} `.matchAll(PIECE)) {
    if (/^\s/.test(piece)) {
      if (word !== undefined) args.push(word);
      word = undefined;
      continue;
    }
    if (piece === "'" || piece === '"') return `a ${piece} is never closed. Close it.`;
    if (/^[^'"\\]/.test(piece) && OPERATOR.test(piece)) {
      return `no shell reads this, so "${piece}" would be an argument. Quote it, or use sh -c '…'.`;
    }
    word = (word ?? '') + unquoted(piece);
  }
  if (word !== undefined) return 'it ends in a backslash. Remove it.';
  return args[0] ? args : 'it names no program. Put the program first.';
}

function unquoted(piece: string): string {
  if (piece.startsWith("'")) return piece.slice(1, -1);
  if (piece.startsWith('"')) return piece.slice(1, -1).replace(/\\(["\\$`])/g, '$1');
  return piece.startsWith('\\') ? piece.slice(1) : piece;
}
