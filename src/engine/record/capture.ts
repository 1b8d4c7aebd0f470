import { readdirSync, readFileSync } from 'node:fs';
import path from 'node:path';
import { SKIPPED_FOLDERS } from '../../project/discover';
import { isWithin, realPathOf, relativePath, statOf } from '../../project/disk';
import { admitFolder, enterFolder, inheritedRules, isIgnored } from '../../project/ignored';
import type { IgnoreRules } from '../../project/ignored';
import type { Placeholders } from '../../project/placeholders';
import type { Project } from '../../project/project';
import { findExecutable } from '../../runners/executable';
import { decodeBytes } from '../../session/bytes';
import { storedContent } from '../../session/print';
import type { InputFiles } from '../../session/schema';

const INTERPRETER =
  /^(?:(?:ba|da|z|k)?sh|fish|node(?:js)?|deno|bun|tsx|ts-node|py|(?:python|pypy|ruby|perl|php|lua)[\d.]*|Rscript|pwsh|java)(?:\.exe)?$/;
/** With one of these the code comes from no file, so the files that follow are data. */
const NO_SCRIPT = /^(?:-|-m.*|-[ce].*\W.*|--(?:eval|print)(?:=.*)?|-Command)$/s;
/** Options whose value is the next argument, and is not the script. */
const TAKES_VALUE = /^(?:-[WXICr]|[-+][a-z]*[oO]|-cp|-classpath|--(?:require|import|loader|env-file))$/;
const LOADS_CODE = /^(?:-[Ir]|-cp|-classpath|--require|--import|--loader)$/;

/** What may stand before a path in one argument: --in=, if=, @ or -f. */
const BEFORE_PATH = /^(?:[\w-]+=|@|-[a-zA-Z](?=.*[./]))/;

/** Beyond this, a file or folder is named by "from" and not written into the fixture. */
const MAX_INLINE = { bytes: 1024 * 1024, files: 200 };

/** Turns a command as it was typed in `cwd` into one that runs in a scratch folder, wherever the project is. */
export class Capture {
  readonly files: InputFiles = {};
  private readonly root: string;
  private readonly cwd: string;

  constructor(
    private readonly project: Project,
    cwd: string,
    private readonly placeholders: Placeholders,
  ) {
    [this.root, this.cwd] = [realPathOf(project.root), realPathOf(cwd)];
  }

  command([program = '', ...args]: readonly string[]): string[] {
    const code = this.findCode(path.basename(program), args);
    const captured = args.map((arg, index) =>
      code.includes(index) ? this.inPlace(this.resolve(arg)) : this.argument(arg),
    );
    return [this.program(program), ...captured].map((arg) => this.placeholders.restore(arg));
  }

  /** Copies a file or folder that the command does not name. Returns why it cannot. */
  add(given: string): string | undefined {
    const file = this.resolve(given);
    if (!statOf(file)) return `"${given}" does not exist. Name a file or folder of the project.`;
    if (!isWithin(this.root, file))
      return `"${given}" is outside the project ${this.root}. Copy it in first.`;
    this.copy(file);
    return undefined;
  }

  private program(given: string): string {
    const isPath = given !== path.basename(given);
    if (!isPath && Object.hasOwn(this.project.config.programs ?? {}, given)) return given;
    const found = isPath ? given : findExecutable(given, this.cwd, process.env);
    if (found === undefined || given.startsWith('${')) return given;
    const file = this.resolve(found);
    return isPath || isWithin(this.root, file) ? this.inPlace(file) : given;
  }

  /** The indexes of an interpreter's script and of what it preloads. Data taken for code could be altered in place. */
  private findCode(program: string, args: readonly string[]): number[] {
    if (!INTERPRETER.test(program)) return [];
    const found: number[] = [];
    for (const [index, arg] of args.entries()) {
      const previous = args[index - 1] ?? '';
      const exists = arg !== '' && statOf(this.resolve(arg)) !== undefined;
      const ownOption = program.startsWith('php') ? '-r' : program.endsWith('sh') ? '-s' : undefined;
      if (NO_SCRIPT.test(arg) || arg === ownOption) break;
      if (/^[-+]/.test(arg) || (index === 0 && (arg === 'run' || arg === 'watch') && !exists)) continue;
      if (TAKES_VALUE.test(previous)) {
        if (exists && LOADS_CODE.test(previous)) found.push(index);
        continue;
      }
      if (exists) return [...found, index];
      // It may be the value of an option that is not known here.
      if (!/^--[\w-]+$/.test(previous)) break;
    }
    return found;
  }

  private argument(arg: string): string {
    const option = statOf(this.resolve(arg)) ? '' : (BEFORE_PATH.exec(arg)?.[0] ?? '');
    const value = arg.slice(option.length);
    if (value === '' || value.startsWith('-') || value.includes('${')) return arg;
    const file = this.resolve(value);
    const exists = statOf(file) !== undefined;
    if (!isWithin(this.root, file)) return exists && !path.isAbsolute(value) ? option + file : arg;

    const isLocal = !path.isAbsolute(value) && !value.split(/[\\/]/).includes('..');
    const hasFolder = statOf(path.dirname(file))?.isDirectory() === true;
    const isPath = hasFolder ? value !== path.basename(value) : path.isAbsolute(value);
    if (!exists && !isPath) return arg;
    // A file that the program is to write must not land in the project, and needs its folder.
    const name = exists ? this.copy(file) : this.nameOf(file);
    if (!exists && hasFolder) this.keepFolder(path.posix.dirname(name));
    if (isLocal && this.project.config.cwd === undefined) return arg;
    return `${option}\${retake.work}/${name}${value.endsWith('/') ? '/' : ''}`;
  }

  /** A path through a link in the project keeps its name. Only one from outside is resolved, in case it leads in. */
  private resolve(given: string): string {
    const file = path.resolve(this.cwd, given);
    if (isWithin(this.root, file)) return file;
    const real = path.join(realPathOf(path.dirname(file)), path.basename(file));
    return realPathOf(file) === this.root ? this.root : real;
  }

  private inPlace(file: string): string {
    return isWithin(this.root, file)
      ? path.posix.join('${retake.root}', relativePath(this.root, file))
      : file;
  }

  /** The scratch folder stands for the current one. What lies above that goes under a name that says so. */
  private nameOf(file: string): string {
    return isWithin(this.cwd, file)
      ? relativePath(this.cwd, file) || '.'
      : path.posix.join('_root', relativePath(this.root, file));
  }

  private copy(file: string): string {
    const name = this.nameOf(file);
    const contents = filesUnder(file, admitFolder(inheritedRules(file), file), { ...MAX_INLINE });
    if (!contents) this.files[name] = { from: relativePath(this.root, file) || '.' };
    else if (contents.length === 0 && statOf(file)?.isDirectory()) this.keepFolder(name);
    for (const each of contents ?? []) {
      const mode = (statOf(each)?.mode ?? 0) & 0o100 ? '755' : undefined;
      const content = storedContent(this.placeholders.restore(decodeBytes(readFileSync(each))));
      this.files[path.posix.join(name, relativePath(file, each))] = { ...content, mode };
    }
    return name;
  }

  /** A fixture lists only files, and git keeps no empty folder for "from" to name. */
  private keepFolder(name: string): void {
    if (name !== '.') this.files[`${name}/.keep`] ??= { lines: [] };
  }
}

/**
 * Undefined once they exceed the budget. Other fixtures are no input of this one,
 * and what git ignores, such as a .env file, must not reach the repository by way of a fixture.
 */
function filesUnder(
  file: string,
  inherited: IgnoreRules,
  budget: { bytes: number; files: number },
): string[] | undefined {
  const stats = statOf(file);
  if (--budget.files < 0 || (budget.bytes -= stats?.isFile() ? stats.size : 0) < 0) return undefined;
  if (!stats?.isDirectory()) return stats?.isFile() ? [file] : [];
  const rules = enterFolder(inherited, file);
  const found: string[] = [];
  for (const name of readdirSync(file).sort()) {
    const entry = path.join(file, name);
    if (SKIPPED_FOLDERS.has(name) || name.endsWith('.session.json')) continue;
    if (isIgnored(rules, entry, statOf(entry)?.isDirectory() ?? false)) continue;
    const inner = filesUnder(entry, rules, budget);
    if (!inner) return undefined;
    found.push(...inner);
  }
  return found;
}
