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

/** For a line that is typed on Windows, where a backslash parts the names of a path. It still escapes a quote. */
export function withLiteralBackslashes(line: string): string {
  const doubled = (text: string) => text.replace(/\\(?!")/g, '\\\\');
  return line.replace(/'[^']*'|"((?:\\"|[^"])*)"|\\['"]?/g, (piece, inner: string | undefined) => {
    if (inner !== undefined) return `"${doubled(inner)}"`;
    return piece === '\\' ? doubled(piece) : piece;
  });
}

function unquoted(piece: string): string {
  if (piece.startsWith("'")) return piece.slice(1, -1);
  if (piece.startsWith('"')) return piece.slice(1, -1).replace(/\\(["\\$`])/g, '$1');
  return piece.startsWith('\\') ? piece.slice(1) : piece;
}

/** Parts the leading NAME=value words from the command, as a shell does. The last word is always the program's. */
export function splitVariables(words: readonly string[]): {
  variables: Record<string, string>;
  args: string[];
} {
  const start = words.findIndex((word, index) => !/^[A-Za-z_]\w*=/.test(word) || index === words.length - 1);
  const pairs = words.slice(0, start).map((word) => word.split(/=(.*)/s, 2) as [string, string]);
  return { variables: Object.fromEntries(pairs), args: words.slice(start) };
}

/** What is shown can hide a credential or a control character, so each word that was left as shown stands for its original. */
export function restoreUnedited(
  edited: readonly string[],
  shown: string,
  originals: readonly string[],
): string[] {
  const words = splitCommandLine(shown);
  if (typeof words === 'string' || words.length !== originals.length) return [...edited];
  const left = words.map((word, index) => ({ word, original: originals[index] }));
  return edited.map((word) => {
    const index = left.findIndex((each) => each.word === word);
    return index === -1 ? word : (left.splice(index, 1)[0]?.original ?? word);
  });
}

export function needsQuotes(word: string): boolean {
  return !/^[\p{L}\p{N}_@%+=:,./-]+$/u.test(word);
}

export function inQuotes(word: string): string {
  return `'${word.replaceAll("'", "'\\''")}'`;
}

/** The words of a script's first command, for a list or a name. They are not fit to be run. */
export function leadingWords(script: string): string[] {
  const pieces = Array.from(script.replaceAll('\\\n', ' ').matchAll(PIECE), ([piece]) => piece);
  const end = pieces.findIndex(
    (piece) => /^[^'"\\]/.test(piece) && (OPERATOR.test(piece) || piece.includes('\n')),
  );
  const last = (pieces[end] ?? '').replace(/(?:\d?[<>]|[|&;`\n]|\$\().*/s, '');
  const words = splitCommandLine(end === -1 ? pieces.join('') : pieces.slice(0, end).join('') + last);
  return typeof words === 'string' ? [script.trim().split(/\s/, 1)[0] ?? ''] : splitVariables(words).args;
}
