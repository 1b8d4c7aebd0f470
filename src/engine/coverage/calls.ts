import { remember } from '../../base/remember';

export interface Flag {
  name: string;
  value: string | undefined;
}

/** A command line, read without the program's grammar. */
export interface Call {
  /** Without its folder. That of an interpreter includes the script. */
  program: string[];
  /** Subcommand words and positional values, which `commands.ts` tells apart. */
  operands: string[];
  flags: Flag[];
}

/** What the other command lines of a program say about one of them. */
interface Vocabulary {
  /** Flags that were seen with no value. */
  switches: Set<string>;
  /** Runs of operands that were seen where no flag could own them. */
  starts: Set<string>;
}

export const MAX_SUBCOMMANDS = 4;

const FLAG = /^(--?\p{L}[^\s=]*)(?:=(.*))?$/su;
const USUAL_SWITCH = /^--?(?:[hqvy]|help|verbose|debug|quiet|force|yes|json|dry-run|no-.+)$/;
const INTERPRETER = /^(?:node|tsx|bun|deno|python[\d.]*|ruby|perl|php|bash|zsh|sh)$/;
const SCRIPT = /^[^\s-]\S*\.(?:[cm]?[jt]s|py|rb|pl|php|sh)$/;

/** Returns a reader that settles whether a word after a flag is its value by how `commandLines` use both. */
export function callReader(commandLines: readonly (readonly string[])[]): (args: readonly string[]) => Call {
  const vocabularies = new Map<string, Vocabulary>();
  const vocabularyOf = (program: readonly string[]) =>
    remember(vocabularies, keyOf(program), () => ({
      switches: new Set<string>(),
      starts: new Set<string>(),
    }));
  for (const args of commandLines) {
    const { program, rest } = splitProgram(args);
    learn(vocabularyOf(program), rest);
  }
  return (args) => {
    const { program, rest } = splitProgram(args);
    return { program, ...read(rest, vocabularyOf(program)) };
  };
}

/** No argument holds a NUL, so no two lists share a key. */
export function keyOf(words: readonly string[]): string {
  return words.join('\0');
}

function splitProgram([first = '', ...rest]: readonly string[]): { program: string[]; rest: string[] } {
  const baseName = (file: string) => file.split(/[\\/]/).at(-1) ?? file;
  const name = baseName(first);
  // The interpreter's own options are no flags of the program.
  const start = rest.findIndex((arg) => arg === '-m' || !arg.startsWith('-'));
  const [second = '', third] = start === -1 ? [] : rest.slice(start);
  if (INTERPRETER.test(name) && SCRIPT.test(second))
    return { program: [name, baseName(second)], rest: rest.slice(start + 1) };
  if (name.startsWith('python') && second === '-m' && third !== undefined)
    return { program: [name, second, third], rest: rest.slice(start + 2) };
  return { program: [name], rest };
}

function learn({ switches, starts }: Vocabulary, args: readonly string[]): void {
  const start: string[] = [];
  let certain = true;
  for (const [index, arg] of args.entries()) {
    if (arg === '--') break;
    const flag = flagOf(arg);
    if (!flag) {
      if (certain && start.push(arg) <= MAX_SUBCOMMANDS) starts.add(keyOf(start));
    } else if (flag.value === undefined) {
      if (!mayBeValue(args[index + 1])) switches.add(arg);
      else if (!USUAL_SWITCH.test(arg)) certain = false;
    }
  }
}

function read(args: readonly string[], { switches, starts }: Vocabulary): Omit<Call, 'program'> {
  const operands: string[] = [];
  const flags: Flag[] = [];
  const continues = (word: string | undefined) =>
    word !== undefined && operands.length < MAX_SUBCOMMANDS && starts.has(keyOf([...operands, word]));
  const takesValue = (flag: string, next: string | undefined, afterNext: string | undefined) => {
    const isSwitch = switches.has(flag) || USUAL_SWITCH.test(flag);
    if (continues(next)) return !isSwitch && continues(afterNext);
    return mayBeValue(next) && (!isSwitch || continues(afterNext));
  };
  for (let index = 0; index < args.length; index++) {
    const arg = args[index] ?? '';
    if (arg === '--') return { operands: operands.concat(args.slice(index)), flags };
    const flag = flagOf(arg);
    if (!flag) operands.push(arg);
    else if (flag.value === undefined && takesValue(arg, args[index + 1], args[index + 2]))
      flags.push({ name: arg, value: args[++index] });
    else flags.push(flag);
  }
  return { operands, flags };
}

function flagOf(arg: string): Flag | undefined {
  const [, name, value] = FLAG.exec(arg) ?? [];
  return name === undefined ? undefined : { name, value };
}

function mayBeValue(arg: string | undefined): boolean {
  return arg !== undefined && arg !== '--' && !FLAG.test(arg);
}
