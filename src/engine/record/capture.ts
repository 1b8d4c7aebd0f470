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
import { findCode } from './code-arguments';

/** What may stand before a path in one argument: --in=, if=, @ or -f. */
const BEFORE_PATH = /^(?:[\w-]+=|@|-[a-zA-Z](?=.*[./]))/;

/** Beyond this, a file or folder is named by "from" and not written into the fixture. */
const MAX_INLINE = { bytes: 1024 * 1024, files: 200 };

/** Turns a command as it was typed in `cwd` into one that runs in a scratch folder, wherever the project is. */
export class Capture {
  readonly files: InputFiles = {};
  /** What was left out of the copies. */
  readonly remarks: string[] = [];
  /** Where Python has to look for a module of the project that the command names. */
  pythonPath: string | undefined;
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
    const { files, module } = findCode(program, args, (given) => statOf(this.resolve(given)) !== undefined);
    if (module !== undefined && isWithin(this.root, this.cwd)) this.pythonPath = this.inPlace(this.cwd);
    const captured = args.map((arg, index) => {
      if (files.includes(index)) return this.inPlace(this.resolve(arg));
      return index === module && this.pythonPath ? arg : this.argument(arg);
    });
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
