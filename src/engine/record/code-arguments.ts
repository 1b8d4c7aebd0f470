import path from 'node:path';

/** The arguments that are code, by index. A copy of code in a fixture would pass whatever became of the original. */
export interface Code {
  /** An interpreter's script, and what it preloads. */
  files: number[];
  /** The name of a Python module in the current folder. */
  module?: number;
}

type Exists = (file: string) => boolean;

const INTERPRETER =
  /^(?:(?:ba|da|z|k)?sh|fish|node(?:js)?|deno|bun|tsx|ts-node|py|(?:python|pypy|ruby|perl|php|lua)[\d.]*|Rscript|pwsh|java|go|uv)$/;
/** These take a script after "-f". */
const FILTER = /^(?:[gmn]?awk|g?sed|jq)$/;
/** These run the command that follows. */
const WRAPPER = /^(?:env|time|timeout|nice|stdbuf|uv|poetry|pipenv|npx|bundle)$/;
/** With one of these the code comes from no file, so the files that follow are data. */
const NO_SCRIPT = /^(?:-|-m.*|-[ce].*\W.*|--(?:eval|print)(?:=.*)?|-Command)$/s;
/** Options whose value is the next argument, and is not the script. */
const TAKES_VALUE = /^(?:-[WXICr]|[-+][a-z]*[oO]|-cp|-classpath|--(?:require|import|loader|env-file))$/;
const LOADS_CODE = /^(?:-[Ir]|-cp|-classpath|--require|--import|--loader)$/;

/** It errs towards data, since data that is taken for code could be altered in place. */
export function findCode(program: string, args: readonly string[], exists: Exists): Code {
  const name = nameOf(program);
  const inner = WRAPPER.test(name) ? args.findIndex((arg) => isKnown(arg) || exists(arg)) : -1;
  if (isKnown(args[inner] ?? '')) {
    const { files, module } = findCode(args[inner] ?? '', args.slice(inner + 1), exists);
    const shifted = (index: number) => index + inner + 1;
    return { files: files.map(shifted), module: module === undefined ? undefined : shifted(module) };
  }
  if (!FILTER.test(name)) return INTERPRETER.test(name) ? findScript(name, args, exists) : { files: [] };
  const isScript = (arg: string, index: number) =>
    /^(?:-[nErc]*f|--(?:from-)?file)$/.test(args[index - 1] ?? '') && exists(arg);
  return { files: args.flatMap((arg, index) => (isScript(arg, index) ? index : [])) };
}

function nameOf(program: string): string {
  return path.basename(program, '.exe');
}

function isKnown(program: string): boolean {
  return INTERPRETER.test(nameOf(program)) || FILTER.test(nameOf(program));
}

function findScript(program: string, args: readonly string[], exists: Exists): Code {
  const files: number[] = [];
  for (const [index, arg] of args.entries()) {
    const previous = args[index - 1] ?? '';
    const isThere = arg !== '' && exists(arg);
    if (/^(?:py|uv$)/.test(program) && arg.startsWith('-m')) {
      const [top = ''] = (arg === '-m' ? (args[index + 1] ?? '') : arg.slice(2)).split('.');
      const isOwn = top !== '' && (exists(top) || exists(`${top}.py`));
      return { files, module: isOwn ? index + Number(arg === '-m') : undefined };
    }
    const ownOption = program.startsWith('php') ? '-r' : program.endsWith('sh') ? '-s' : undefined;
    if (NO_SCRIPT.test(arg) || arg === ownOption) break;
    if (/^[-+]/.test(arg) || (index === 0 && (arg === 'run' || arg === 'watch') && !isThere)) continue;
    if (TAKES_VALUE.test(previous)) {
      if (isThere && LOADS_CODE.test(previous)) files.push(index);
      continue;
    }
    if (isThere) return { files: [...files, index] };
    // It may be the value of an option that is not known here.
    if (!/^--[\w-]+$/.test(previous)) break;
  }
  return { files };
}
