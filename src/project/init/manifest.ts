import path from 'node:path';
import { parse, TomlError } from 'smol-toml';
import { isRecord } from '../../base/checks';
import { excerpt } from '../../base/display';
import {
  errorAt,
  placeOf,
  startOf,
  type Parsed,
  type Place,
  type Problem,
  type Source,
} from '../../base/source';
import { readSource, relativePath } from '../../os/disk';
import { placeholdersIn } from '../placeholders';

/** How to build and start the programs of one manifest. */
export interface Recipe {
  programs: Map<string, string[]>;
  /** Runs in the root. */
  build?: string[];
  env?: Record<string, string>;
  /** Why the commands are as they are. It becomes a comment, so it holds nothing from the manifest. */
  explanation?: string[];
  /** What the user has to know or do. */
  notes?: string[];
}

export class ManifestFault extends Error {
  constructor(readonly problem: Problem) {
    super(problem.message);
  }
}

export interface Toml {
  source: Source;
  data: unknown;
}

export function orFault<T>(parsed: Parsed<T>): T {
  if (parsed.ok) return parsed.value;
  throw new ManifestFault(parsed.problems[0]);
}

export function fault(place: Place, message: string): ManifestFault {
  return new ManifestFault(errorAt(place, message));
}

export function readToml(file: string): Toml {
  const source = orFault(readSource(file));
  try {
    return { source, data: parse(source.text, { integersAsBigInt: 'asNeeded' }) };
  } catch (error) {
    if (!(error instanceof TomlError)) throw error;
    const start = { line: error.line - 1, character: error.column - 1 };
    const what = error.message.replace(/^Invalid TOML document: |\n[^]*/g, '');
    throw fault(
      { path: file, range: { start, end: start } },
      `invalid TOML: ${what}. Correct the syntax here.`,
    );
  }
}

/** The parser keeps no positions, so this finds each of `texts` after the one before, as far as it can. */
export function placeInToml({ source }: Toml, ...texts: string[]): Place {
  let place = startOf(source.path);
  let from = 0;
  for (const text of texts) {
    const offset = source.text.indexOf(text, from);
    if (offset === -1) continue;
    place = placeOf(source, { offset, length: text.length });
    from = offset + text.length;
  }
  return place;
}

export function field(value: unknown, ...keys: string[]): unknown {
  return keys.reduce(
    (held, key) => (isRecord(held) && Object.hasOwn(held, key) ? held[key] : undefined),
    value,
  );
}

export function listOf(value: unknown): unknown[] {
  return Array.isArray(value) ? value : [value].filter((item) => item !== undefined);
}

export function stringsOf(value: unknown): string[] {
  return listOf(value).filter((item) => typeof item === 'string');
}

/** Whether a config can hold `text` and mean just that. Nothing escapes a placeholder. */
export function isPlainText(text: string): boolean {
  return text.isWellFormed() && !text.includes('\0') && placeholdersIn(text).length === 0;
}

export function isProgramName(name: unknown): name is string {
  return typeof name === 'string' && /^[^/\\]+$/.test(name) && isPlainText(name);
}

export function programName(name: unknown, place: Place): string {
  if (isProgramName(name)) return name;
  const what =
    typeof name === 'string' ? `"${excerpt(name)}" cannot name a program` : 'the program has no name';
  throw fault(place, `${what}. Give it a plain file name.`);
}

export function fromRoot(root: string, file: string): string {
  const relative = relativePath(root, path.resolve(root, file));
  return relative === '' ? '${retake.root}' : `\${retake.root}/${relative}`;
}
