import type { StepCommand } from '../../model/fixture';

const BARE = /^[\w@%+:,./-][\w@%+=:,./-]*$/;
const VARIABLE = /^[A-Za-z_]\w*$/;
/** A terminal would act on these when they are pasted, or they would hide what the line says. */
const UNPRINTABLE = /([\p{Cc}\p{Cf}\p{Zl}\p{Zp}]+)/u;
/** First on a line and unquoted, these are a shell's syntax. */
const SYNTAX =
  /=|^%|^(?:case|coproc|do|done|elif|else|esac|fi|for|function|if|in|select|then|time|until|while)$/;

/** One line that gives a program exactly these arguments and variables. Unlike `commandLine`, it hides nothing. */
export function shellCommand({ args, env }: StepCommand, root: string): string {
  const expand = (text: string) => text.split('${retake.root}').join(root);
  const variables = Object.entries(env ?? {});
  const settings = variables.every(([name]) => VARIABLE.test(name))
    ? variables.map(([name, value]) => `${name}=${word(expand(value))}`)
    : ['env', '--', ...variables.map(([name, value]) => word(`${name}=${expand(value)}`))];
  const [program = '', ...rest] = args.map(expand);
  return [...settings, SYNTAX.test(program) ? quoted(program) : word(program), ...rest.map(word)].join(' ');
}

function word(text: string): string {
  return BARE.test(text) ? text : quoted(text);
}

function quoted(text: string): string {
  const pieces = text.split(UNPRINTABLE).map((piece, index) => {
    if (index % 2 === 1) return `$'${Array.from(Buffer.from(piece), escapeByte).join('')}'`;
    return piece && `'${piece.replaceAll("'", "'\\''")}'`;
  });
  return pieces.join('') || "''";
}

function escapeByte(byte: number): string {
  if (byte === 0x0a) return '\\n';
  return byte === 0x09 ? '\\t' : `\\x${byte.toString(16).padStart(2, '0')}`;
}
