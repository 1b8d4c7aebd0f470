import { readFileSync } from 'node:fs';
import path from 'node:path';
import type { FileDescriptorProto } from '@bufbuild/protobuf/wkt';
import { messageOf } from '../../base/display';
import { escapeRegExp } from '../../base/patterns';
import { describeSystemError, realPathOf, relativePath, statOf } from '../../os/disk';
import { linkProtos, type Fault } from './proto-link';
import { parseProto } from './proto-text';
import { Schema, WELL_KNOWN } from './schema';

/** All paths are absolute. */
export interface ProtoPaths {
  root: string;
  files: string[];
  importPaths: string[];
}

interface Loaded {
  file: FileDescriptorProto;
  text: string;
  missingImports: string[];
}

const cache = new Map<string, { schema: Schema; stamps: Map<string, string> }>();

/** Kept until a file changes, or one appears where an import was sought. It throws what a user can correct. */
export function schemaOfProtos(paths: ProtoPaths): Schema {
  const key = JSON.stringify(paths);
  const known = cache.get(key);
  if (known && [...known.stamps].every(([file, stamp]) => stampOf(file) === stamp)) return known.schema;
  const loader = new Loader(paths);
  const schema = loader.load();
  cache.set(key, { schema, stamps: loader.stamps });
  return schema;
}

function stampOf(file: string): string {
  const stats = statOf(file);
  return stats ? [stats.ino, stats.size, stats.mtimeMs, stats.ctimeMs].join() : '';
}

class Loader {
  readonly stamps = new Map<string, string>();
  /** By real path, each after those that it imports. */
  private readonly loaded = new Map<string, Loaded>();

  constructor(private readonly paths: ProtoPaths) {}

  load(): Schema {
    for (const file of this.paths.files) this.read(file, []);
    const all = [...this.loaded.values()];
    const files = all.map(({ file }) => file);
    linkProtos(files, (file, fault) => {
      throw new Error(describeFault(fault, all[files.indexOf(file)] as Loaded));
    });
    try {
      return new Schema(files);
    } catch (error) {
      throw new Error(`its "protos" are not valid: ${messageOf(error)}. Correct them.`);
    }
  }

  private read(given: string, importers: readonly string[]): void {
    this.stamps.set(given, stampOf(given));
    const real = realPathOf(given);
    const name = relativePath(this.paths.root, given);
    if (importers.includes(real)) throw new Error(`${name} imports itself in a circle. Remove an import.`);
    if (this.loaded.has(real)) return;
    let text: string;
    try {
      text = readFileSync(given, 'utf8').replace(/^\ufeff/, '');
    } catch (error) {
      throw new Error(`cannot read "${name}": ${describeSystemError(error)}. Correct "protos".`);
    }
    const file = parseAt(name, text);
    const missingImports: string[] = [];
    for (const wanted of file.dependency.splice(0)) {
      if (WELL_KNOWN.some((each) => each.name === wanted)) continue;
      const found = this.find(wanted, path.dirname(given));
      if (found === undefined) missingImports.push(wanted);
      else this.read(found, [...importers, real]);
    }
    this.loaded.set(real, { file, text, missingImports });
  }

  private find(wanted: string, besideImporter: string): string | undefined {
    return [...this.paths.importPaths, besideImporter, this.paths.root]
      .map((folder) => path.join(folder, wanted))
      .find((candidate) => {
        this.stamps.set(candidate, stampOf(candidate));
        return statOf(candidate)?.isFile();
      });
  }
}

function parseAt(name: string, text: string): FileDescriptorProto {
  try {
    return parseProto(name, text);
  } catch (error) {
    const [, what = '', line] = /^(.*?)(?: \(line (\d+)\))?$/s.exec(messageOf(error)) ?? [];
    throw new Error(`${name}${line ? `:${line}` : ''}: ${what}. Correct the file.`);
  }
}

function describeFault(fault: Fault, { file, text, missingImports }: Loaded): string {
  if (fault.kind === 'twice')
    return `${file.name}: "${fault.name}" is also defined in ${fault.other}. Keep one of them in "protos".`;
  const use = new RegExp(String.raw`^(?:(?!//).)*(?<![\w."/])${escapeRegExp(fault.name)}(?![\w.])`);
  const line = text.split('\n').findIndex((each) => use.test(each)) + 1;
  const remedy =
    missingImports.length > 0
      ? `, and the import "${missingImports.join('" or "')}" was not found. Add its folder to "importPaths" under "protos".`
      : '. Correct the name, or import its file.';
  return `${file.name}${line > 0 ? `:${line}` : ''}: the type "${fault.name}" is not defined${remedy}`;
}
