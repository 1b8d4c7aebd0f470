import path from 'node:path';
import { excerpt } from '../base/display';
import { realName, storedName } from '../model/file-names';
import type { InputFiles } from '../model/schema';
import { isWithin, realPathOf, relativePath, statOf } from '../os/disk';
import { findExecutable } from '../os/executable';
import type { Placeholders } from '../project/placeholders';
import type { Project } from '../project/project';
import { findCode } from './code-arguments';
import { ABOVE_FOLDER, copyOf } from './copies';
import { inputsAt } from './input-tree';

/** What may stand before a path in one argument: --in=, if=, @ or -f. */
const BEFORE_PATH = /^(?:[\w-]+=|@|-[a-zA-Z](?=.*[./]))/;

/** Turns a command as it was typed in `cwd` into one that runs in a scratch folder, wherever the project is. */
export class Capture {
  readonly files: InputFiles = {};
  /** For each copy in `files`, its original. */
  readonly copied: Record<string, string> = {};
  /** What was left out of the copies. */
  readonly remarks = new Set<string>();
  /** Where Python has to look for a module of the project that the command names. */
  pythonPath: string | undefined;
  /** The originals of the entries that have `from`. */
  private readonly referred = new Set<string>();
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

  /** Copies a file or folder that the command need not name. Returns why it cannot. */
  add(given: string): string | undefined {
    const fault = this.findFault(given);
    if (fault === undefined) this.copy(this.resolve(given));
    return fault;
  }

  /** Has each replay copy a file or folder, and the fixture hold none of it. It comes before any copy. Returns why it cannot. */
  refer(given: string): string | undefined {
    const fault = this.findFault(given);
    if (fault === undefined) this.referTo(this.resolve(given));
    return fault;
  }

  /** The names in the scratch folder of what `from` brings there although git ignores it. */
  ignoredNames(): string[] {
    return Object.entries(this.files).flatMap(([name, { from }]) => {
      if (from === undefined) return [];
      const top = path.join(this.root, realName(this.placeholders.expand(from)));
      return [...inputsAt(top, () => undefined)]
        .filter(({ omission }) => omission === 'ignored')
        .map(({ file }) => path.posix.join(name, this.stored(relativePath(top, file))));
    });
  }

  private findFault(given: string): string | undefined {
    const file = this.resolve(given);
    if (!statOf(file)) return `"${given}" does not exist. Name a file or folder of the project.`;
    return isWithin(this.root, file)
      ? undefined
      : `"${given}" is outside the project ${this.root}. Copy it in first.`;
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
      : path.posix.join(ABOVE_FOLDER, relativePath(this.root, file));
  }

  private copy(file: string): string {
    const name = this.nameOf(file);
    const brings = (top: string) =>
      isWithin(top, file) && path.posix.join(this.nameOf(top), relativePath(top, file)) === name;
    if ([...this.referred].some(brings)) return name;
    const { root, placeholders } = this;
    const copy = copyOf(file, name, { root, placeholders, say: (remark) => this.remarks.add(remark) });
    if (copy) {
      Object.assign(this.files, copy);
      this.copied[this.stored(name)] = this.originalOf(file);
    } else {
      this.referTo(file);
      this.remarks.add(
        `"${excerpt(this.stored(name))}" is too large for a fixture, so each replay copies it from the project.`,
      );
    }
    return name;
  }

  private referTo(file: string): void {
    this.files[this.stored(this.nameOf(file))] = { from: this.originalOf(file) };
    this.referred.add(file);
  }

  private keepFolder(name: string): void {
    if (name !== '.') this.files[this.stored(name)] ??= { folder: true };
  }

  private originalOf(file: string): string {
    return this.stored(relativePath(this.root, file) || '.');
  }

  private stored(name: string): string {
    return storedName(this.placeholders.restore(name));
  }
}
