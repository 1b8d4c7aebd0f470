import { readdirSync, readFileSync } from 'node:fs';
import path from 'node:path';
import { SKIPPED_FOLDERS } from '../../project/discover';
import { isWithin, realPathOf, relativePath, statOf } from '../../project/disk';
import type { Placeholders } from '../../project/placeholders';
import type { Project } from '../../project/project';
import { findExecutable } from '../../runners/executable';
import { decodeBytes } from '../../session/bytes';
import { storedContent } from '../../session/print';
import type { InputFiles } from '../../session/schema';

const INTERPRETER =
  /^(?:(?:ba|da|z|k)?sh|fish|node(?:js)?|deno|bun|tsx|ts-node|py|(?:python|pypy|ruby|perl|php|lua)[\d.]*|Rscript|pwsh|java)(?:\.exe)?$/;
/** After one of these the code is in the argument, so files that follow are data. */
const INLINE_CODE = /^(?:-[a-z]*c|-[a-z]?[ep]|-m|--eval|--print|-Command)$/;
const PRELOADS = /^(?:-r|--require|--import|--loader)$/;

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
    let wantsScript = INTERPRETER.test(path.basename(program));
    const captured = args.map((arg, index) => {
      const previous = args[index - 1] ?? '';
      if (INLINE_CODE.test(previous) && !statOf(this.resolve(arg))) wantsScript = false;
      if (previous === '-m') wantsScript = false;
      if (!wantsScript || !statOf(this.resolve(arg))?.isFile()) return this.argument(arg);
      wantsScript = PRELOADS.test(previous);
      return this.inPlace(this.resolve(arg));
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
    const [, option = '', value = ''] = /^(--?[\w-]+=|@)?(.*)$/s.exec(arg) ?? [];
    if (value === '' || value.startsWith('-') || value.includes('${')) return arg;
    const file = this.resolve(value);
    const exists = statOf(file) !== undefined;
    if (!isWithin(this.root, file)) return exists && !path.isAbsolute(value) ? option + file : arg;

    const folder = path.dirname(file);
    // A file that the program is to write must not land in the project, and needs its folder.
    if (!exists && (value === path.basename(value) || !statOf(folder)?.isDirectory())) return arg;
    const name = exists ? this.copy(file) : this.nameOf(file);
    if (!exists && name.includes('/')) this.files[`${path.posix.dirname(name)}/.keep`] ??= { lines: [] };
    const staysAsTyped =
      this.project.config.cwd === undefined &&
      !path.isAbsolute(value) &&
      !value.split(/[\\/]/).includes('..');
    return staysAsTyped ? arg : `${option}\${retake.work}/${name}`;
  }

  /** Symbolic links are resolved up to the last step, so that a link in the project counts as the project's. */
  private resolve(given: string): string {
    const file = path.resolve(this.cwd, given);
    return path.join(realPathOf(path.dirname(file)), path.basename(file));
  }

  private inPlace(file: string): string {
    return isWithin(this.root, file) ? `\${retake.root}/${relativePath(this.root, file)}` : file;
  }

  /** The scratch folder stands for the current one. What lies above that goes under a name that says so. */
  private nameOf(file: string): string {
    return isWithin(this.cwd, file)
      ? relativePath(this.cwd, file) || '.'
      : path.posix.join('_root', relativePath(this.root, file));
  }

  private copy(file: string): string {
    const name = this.nameOf(file);
    const contents = filesUnder(file, { ...MAX_INLINE });
    if (!contents?.length) this.files[name] = { from: relativePath(this.root, file) || '.' };
    for (const each of contents ?? []) {
      const mode = (statOf(each)?.mode ?? 0) & 0o100 ? '755' : undefined;
      const content = storedContent(this.placeholders.restore(decodeBytes(readFileSync(each))));
      this.files[path.posix.join(name, relativePath(file, each))] = { ...content, mode };
    }
    return name;
  }
}

/** Undefined once they exceed the budget. Other fixtures are no input of this one. */
function filesUnder(file: string, budget: { bytes: number; files: number }): string[] | undefined {
  const stats = statOf(file);
  if (--budget.files < 0 || (budget.bytes -= stats?.isFile() ? stats.size : 0) < 0) return undefined;
  if (!stats?.isDirectory()) return stats?.isFile() ? [file] : [];
  const found: string[] = [];
  for (const name of readdirSync(file).sort()) {
    const inner =
      SKIPPED_FOLDERS.has(name) || name.endsWith('.session.json')
        ? []
        : filesUnder(path.join(file, name), budget);
    if (!inner) return undefined;
    found.push(...inner);
  }
  return found;
}
