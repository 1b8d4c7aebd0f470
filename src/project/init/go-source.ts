import { readdirSync } from 'node:fs';
import path from 'node:path';
import { readIfPresent } from '../../os/disk';

/** A top-level func, var, const or type, without its comments. */
export interface Declaration {
  name: string;
  code: string;
  file: string;
  line: number;
  /** The expression of its file's `//go:build` line. */
  constraint: string;
}

const STRING = String.raw`"(?:[^"\\\n]|\\.)*"|\x60[^\x60]*\x60|'(?:[^'\\\n]|\\.)+'`;
const STRING_OR_COMMENT = new RegExp(String.raw`${STRING}|//.*|/\*[^]*?\*/`, 'g');
const STRING_OR_NAME = new RegExp(String.raw`${STRING}|[\p{L}_][\p{L}\p{N}_]*`, 'gu');
const DECLARATION = /^(?:func (?:\([^)]*\) )?|var |const |type )([\p{L}\p{N}_]+|\()/gmu;
const GROUP_MEMBER = /^(?:\t| {2,4})([\p{L}\p{N}_]+)/gmu;

/**
 * Reads a package without running a toolchain, which an untrusted workspace may not.
 * It leans on gofmt's layout: a declaration starts in the first column.
 */
export function readDeclarations(folder: string): Declaration[] {
  const names = readdirSync(folder).filter((name) => /^[^._].*\.go$/.test(name));
  return names.flatMap((name) => {
    const file = path.join(folder, name);
    const source = readIfPresent(file) ?? '';
    const constraint = /^\/\/go:build (.*)/m.exec(source)?.[1]?.trim() ?? '';
    if (constraint === 'ignore') return [];
    const code = source.replace(STRING_OR_COMMENT, (token) =>
      token.startsWith('/') ? token.replace(/.+/g, ' ') : token,
    );
    return sections(code, DECLARATION).flatMap((section) => {
      const members = section.name === '(' ? sections(section.code, GROUP_MEMBER) : [section];
      return members.map((member) => ({ ...member, line: section.line, file, constraint }));
    });
  });
}

function sections(code: string, start: RegExp) {
  // A raw string may hold lines that look like declarations.
  const outsideStrings = code.replace(new RegExp(STRING, 'g'), (text) => '"'.repeat(text.length));
  const matches = [...outsideStrings.matchAll(start)];
  let line = code.slice(0, matches[0]?.index).split('\n').length - 1;
  return matches.map((match, index) => {
    const section = { name: match[1] ?? '', code: code.slice(match.index, matches[index + 1]?.index), line };
    line += section.code.split('\n').length - 1;
    return section;
  });
}

/** For a declaration, the code of it and of all that it refers to, directly or not. */
export function reachableCode(declarations: readonly Declaration[]): (start: Declaration) => string {
  const references = new Map(
    declarations.map((declaration) => [declaration, new Set(declaration.code.match(STRING_OR_NAME))]),
  );
  return (start) => {
    const reached = new Set([start]);
    for (const declaration of reached) {
      const names = references.get(declaration);
      for (const other of declarations) if (names?.has(other.name)) reached.add(other);
    }
    return Array.from(reached, (declaration) => declaration.code).join('\n');
  };
}
