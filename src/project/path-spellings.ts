import nodePath from 'node:path';
import { escapeRegExp } from '../base/patterns';
import { remember } from '../base/remember';
import { realPathOf, upFrom } from '../os/disk';
import type { Project } from './project';

import { isWindowsPath, spellingsOfPath, withSlashes } from './windows-paths';

/** One way in which a folder is written. */
export interface Spelling {
  text: string;
  /** The source of a pattern that finds `text` only where it is that folder. */
  pattern: string;
  /** What a fixture has in its place. */
  stored: string;
  /** The path may go on with backslashes. */
  isOfWindows?: boolean;
}

const hex = (character: string, digits: number) => character.charCodeAt(0).toString(16).padStart(digits, '0');
const asComponent = (text: string) => encodeURIComponent(text.toWellFormed());
const asStrictComponent = (text: string) =>
  asComponent(text).replace(/[!'()*]/g, (each) => `%${hex(each, 2).toUpperCase()}`);
const asUrl = (text: string) => encodeURI(text.toWellFormed()).replace(/[?#]/g, asComponent);
const asJson = (text: string) => JSON.stringify(text).slice(1, -1);
const asAsciiJson = (text: string) => asJson(text).replace(/[^ -~]/g, (each) => `\\u${hex(each, 4)}`);
/** Beyond ASCII, byte by byte: in hex as Python prints bytes, and in octal as git and C do. */
const asBytes = (text: string) => {
  const bytes = Buffer.from(text).toString('latin1');
  return [
    bytes.replace(/[\x80-\xff]/g, (each) => `\\x${hex(each, 2)}`),
    bytes.replace(/[\x80-\xff]/g, (each) => `\\${each.charCodeAt(0).toString(8)}`),
  ];
};
const asShell = (text: string) => text.replace(/[ !"#$&'()*,;<>?[\\\]^`{|}]/g, '\\$&');
const escapeSlashes = (text: string) => text.replaceAll('/', '\\/');
const urlsOf = (text: string) => [
  asUrl(text),
  asUrl(text).replaceAll('~', '%7E'),
  asStrictComponent(text).replaceAll('%2F', '/'),
];

/**
 * By the ending of a placeholder's name, how it is written, and all that is read as it.
 * A `slight` one leaves an ordinary path as it is, so output has the plain placeholder for it: it must equal that of
 * a checkout in an ordinary place.
 */
const ESCAPES: Record<string, { write(path: string): string; read(path: string): string[]; slight?: true }> =
  {
    '': { write: (path) => path, read: (path) => [path, asJson(path), asAsciiJson(path), ...asBytes(path)] },
    _url: { write: asUrl, read: (path) => urlsOf(withSlashes(path)), slight: true },
    _shell: { write: asShell, read: (path) => [asShell(path), path.replaceAll(' ', '\\ ')], slight: true },
    _json: {
      write: (path) => escapeSlashes(asJson(path)),
      read: (path) => [asJson(path), asAsciiJson(path), ...urlsOf(withSlashes(path))].map(escapeSlashes),
    },
    _encoded: {
      write: asComponent,
      read: (path) =>
        [path, asUrl(path)]
          .flatMap((each) => [asComponent(each), asStrictComponent(each)])
          .flatMap((each) => [
            each,
            each.replaceAll('%20', '+'),
            each.replace(/%../g, (code) => code.toLowerCase()),
          ]),
    },
  };
const ENDING = new RegExp(`(?:${Object.keys(ESCAPES).join('|')})$`);
const IN_FILE_URL = /file(?::|%3A)(?:\\?\/|%2F){2}(?:localhost)?$/i;

/** There a slash comes before a drive. */
const inFileUrl = (path: string) => path.replace(/^(?=[a-z]:\/)/i, '/');

/** A root can be as short as /app, which is not to be found in /apple or /usr/app. */
const START = String.raw`(?<![\w.~-])|(?<=\x1b\[[\d;]*m|\s-[A-Z])`;
/** Also after an escape, such as the \n of JSON, and after an option wherever that stands. */
const ANY_START = String.raw`${START}|(?<=(?:\x1b|\\(?:u001[bB]|x1[bB]|033|e))\[[\d;?]*[A-Za-z]|\\[nrt0]|%[\dA-Fa-f]{2}|(?<![\w-])-[A-Za-z])`;
const END = String.raw`(?![\w-]|\.\w)`;

interface Folder {
  /** The first is the one that a program is given. */
  paths: readonly [string, ...string[]];
  /** A part that no escape alters. Most text lacks it, and then no spelling has to be worked out. */
  marks: string[];
  spellings?: Spelling[];
}

/** `exact` is how format 1 reads a folder. `given` is for text that a program will get, and `printed` for its output. */
export type Reading = 'exact' | 'given' | 'printed';

/** The folders that placeholders such as `${retake.root}` stand for. */
export class Folders {
  private readonly folders = new Map<string, Folder>();

  constructor(private readonly reading: Reading) {}

  /** `name` is what stands between the braces, and may have a path after it: "retake.work/..". */
  add(name: string, ...paths: [string, ...string[]]): this {
    const marks = paths.map((path) => path.match(/[A-Za-z\d]{3,}/g)?.at(-1) ?? '');
    this.folders.set(name, { paths, marks });
    return this;
  }

  /** For text that a program will get again, before its other values are restored: it keeps the slight escapes. */
  keepEscapes(text: string): string {
    const given = new Folders('given');
    for (const [name, { paths }] of this.reading === 'printed' ? this.folders : []) given.add(name, ...paths);
    return given
      .spellingsIn(text)
      .filter(({ stored }) => /_(?:url|shell)\}/.test(stored))
      .sort((a, b) => b.text.length - a.text.length)
      .reduce((sofar, { pattern, stored }) => sofar.replace(new RegExp(pattern, 'g'), () => stored), text);
  }

  /** What the placeholder `name` stands for at `offset` in `text`. */
  valueOf(name: string, text = '', offset = 0): string | undefined {
    const ending = ENDING.exec(name)?.[0] ?? '';
    const own = this.folders.get(name.slice(0, name.length - ending.length))?.paths[0];
    if (own === undefined || (this.reading === 'exact' && ending === '')) return own;
    const isUrl = IN_FILE_URL.test(text.slice(Math.max(0, offset - 24), offset));
    const path = isUrl ? inFileUrl(withSlashes(own)) : withSlashes(own);
    return ESCAPES[ending]?.write(isUrl && ending !== '_url' ? asUrl(path) : path);
  }

  /** No two have the same text. */
  spellingsIn(text: string): Spelling[] {
    const found = new Map<string, Spelling>();
    for (const [name, folder] of this.folders) {
      if (!folder.marks.some((mark) => text.includes(mark))) continue;
      for (const spelling of (folder.spellings ??= this.spell(name, folder)))
        if (!found.has(spelling.text) && text.includes(spelling.text)) found.set(spelling.text, spelling);
    }
    return [...found.values()];
  }

  private spell(name: string, { paths }: Folder): Spelling[] {
    const [, placeholder = '', rest = ''] = /^([^/]*)(.*)$/.exec(name) ?? [];
    const isExact = this.reading === 'exact';
    const plain = paths.filter((path) => path.length > 1).flatMap(spellingsOfPath);
    const isOfWindows = paths.some(isWindowsPath);
    const spellings = new Map<string, Spelling>();
    for (const [ending, escape] of Object.entries(ESCAPES).slice(0, isExact ? 1 : undefined)) {
      const shown = escape.slight && this.reading === 'printed' ? '' : ending;
      const stored = `\${${placeholder}${shown}}${escape.write(rest)}`;
      for (const text of isExact ? plain : plain.flatMap((path) => escape.read(path)))
        if (!spellings.has(text))
          spellings.set(text, { text, stored, pattern: this.patternOf(name, text), isOfWindows });
      const inUrls = isOfWindows && ending === (isExact ? '' : '_url') ? plain.map(inFileUrl) : [];
      for (const text of inUrls.filter((path) => path.startsWith('/')).flatMap(urlsOf))
        spellings.set(text, { text, stored, pattern: `(?<=file://)${escapeRegExp(text)}${END}` });
    }
    return [...spellings.values()];
  }

  private patternOf(name: string, text: string): string {
    const literal = escapeRegExp(text);
    if (name === 'retake.root_relative') return String.raw`(?:${ANY_START})(?<![\\/]|%2[Ff])${literal}${END}`;
    // The others have a random part.
    if (name !== 'retake.root') return literal;
    return `(?:${this.reading === 'exact' ? START : ANY_START})${literal}${END}`;
  }
}

const realRoots = new WeakMap<Project, string>();

/** Without `work`, for what a person typed. */
export function foldersOf(project: Project, work: string | undefined, format: number): Folders {
  const real = remember(realRoots, project, () => realPathOf(project.root));
  if (work === undefined) {
    // Only the shell knows by which link it came here.
    const linked = upFrom(process.env.PWD ?? real).filter((folder) => realPathOf(folder) === real);
    return new Folders('given').add('retake.root', project.root, real, ...linked);
  }
  const folders = new Folders(format < 2 ? 'exact' : 'printed')
    .add('retake.root', project.root, real)
    .add('retake.work', work);
  if (format < 2) return folders;
  const relative = nodePath.relative(work, real);
  // Nothing but ".." could be any path.
  if (nodePath.basename(relative) !== '..') folders.add('retake.root_relative', relative);
  return folders;
}
