import path from 'node:path';

/** The arguments that are code, by index. A copy of code in a fixture would pass whatever became of the original. */
export interface Code {
  /** An interpreter's script, and what it preloads. */
  files: number[];
  /** The name of a Python module in the current folder. */
  module?: number;
}

interface Wrapper {
  verb?: string;
  /** Options whose value is the next argument. */
  valued?: string[];
}

type Exists = (file: string) => boolean;

const INTERPRETER =
  /^(?:(?:ba|da|z|k)?sh|fish|node(?:js)?|deno|bun|tsx|ts-node|py|(?:python|pypy|ruby|perl|php|lua)[\d.]*|Rscript|pwsh|java)$/;
/** These take a script after "-f". */
const FILTER = /^(?:[gmn]?awk|g?sed|jq)$/;
/** These run the command that follows. */
const WRAPPERS = new Map<string, Wrapper>([
  ['env', { valued: ['-u', '-C'] }],
  ['time', { valued: ['-f', '-o'] }],
  ['timeout', { valued: ['-s', '--signal'] }],
  ['nice', {}],
  ['stdbuf', { valued: ['-i', '-o', '-e'] }],
  ['npx', { valued: ['-p', '--package'] }],
  [
    'uv',
    { verb: 'run', valued: ['-p', '--python', '--with', '--project', '--extra', '--group', '--env-file'] },
  ],
  ['poetry', { verb: 'run' }],
  ['pipenv', { verb: 'run' }],
  ['bundle', { verb: 'exec' }],
]);
/** An option, a variable or a duration. */
const WRAPPER_OPERAND = /^(?:-|\w+=|\d[\d.]*[smhd]?$)/;
const GO_TAKES_VALUE = /^--?(?:tags|mod|modfile|overlay|exec|\w+flags|[Cp])$/;
/** With one of these the code comes from no file, so the files that follow are data. */
const NO_SCRIPT = /^(?:-|-m.*|-[ce].*\W.*|--(?:eval|print)(?:=.*)?|-Command)$/s;
/** Options whose value is the next argument, and is not the script. */
const TAKES_VALUE = /^(?:-[WXICr]|[-+][a-z]*[oO]|-cp|-classpath|--(?:require|import|loader|env-file))$/;
const LOADS_CODE = /^(?:-[Ir]|-cp|-classpath|--require|--import|--loader)$/;

/** It errs towards data, since data that is taken for code could be altered in place. */
export function findCode(program: string, args: readonly string[], exists: Exists): Code {
  const name = path.basename(program, '.exe');
  if (WRAPPERS.has(name)) return findWrapped(name, args, exists);
  if (INTERPRETER.test(name)) return findScript(name, args, exists);
  if (name === 'go' && args[0] === 'run') return { files: findGoSources(args, exists) };
  const isScript = (arg: string, index: number) =>
    FILTER.test(name) && /^(?:-[nErc]*f|--(?:from-)?file)$/.test(args[index - 1] ?? '') && exists(arg);
  return { files: args.flatMap((arg, index) => (isScript(arg, index) ? index : [])) };
}

function findWrapped(wrapper: string, args: readonly string[], exists: Exists): Code {
  const { verb, valued = [] } = WRAPPERS.get(wrapper) ?? {};
  const first = verb === undefined ? 0 : args.indexOf(verb) + 1;
  const at = args.findIndex(
    (arg, index) => index >= first && !WRAPPER_OPERAND.test(arg) && !valued.includes(args[index - 1] ?? ''),
  );
  const [previous = '', command] = [args[at - 1], args[at]];
  if (command === undefined || (verb !== undefined && first === 0)) return { files: [] };

  // uv gives these to Python itself.
  const isPython = wrapper === 'uv' && (previous === '-m' || command.endsWith('.py'));
  const start = isPython ? at - Number(previous === '-m') : at + 1;
  const { files, module } = findCode(isPython ? 'python' : command, args.slice(start), exists);
  // After an option, it may be that option's value.
  const isOwn =
    !isPython && command !== path.basename(command) && !/^-[^=]+$/.test(previous) && exists(command);
  return {
    files: [...(isOwn ? [at] : []), ...files.map((index) => index + start)],
    module: module === undefined ? undefined : module + start,
  };
}

/** One package, or a row of .go files. */
function findGoSources(args: readonly string[], exists: Exists): number[] {
  const at = args.findIndex(
    (arg, index) => index > 0 && !arg.startsWith('-') && !GO_TAKES_VALUE.test(args[index - 1] ?? ''),
  );
  let end = at + 1;
  while (args[end - 1]?.endsWith('.go') && args[end]?.endsWith('.go')) end++;
  return args.flatMap((arg, index) => (index >= at && index < end && exists(arg) ? index : []));
}

function findScript(program: string, args: readonly string[], exists: Exists): Code {
  const files: number[] = [];
  for (const [index, arg] of args.entries()) {
    const previous = args[index - 1] ?? '';
    const isThere = arg !== '' && exists(arg);
    if (program.startsWith('py') && arg.startsWith('-m')) {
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
