import { distance } from 'fastest-levenshtein';
import { unlessThrown } from '../../base/unless-thrown';

/* Reading the accessibility tree as Playwright prints it, which is YAML with a line for each node. */

export interface Named {
  role: string;
  name: string;
}

const NODE = /^\s*- (?:'((?:[^']|'')*)'|(.*))/;
const ROLE_AND_NAME = /^(\w+)(?: ("(?:[^"\\]|\\.)*"))?/;
const VALUE = /^(\s*- (?:text|'(?:[^']|'')*'|textbox(?: "(?:[^"\\]|\\.)*")?(?: \[[^\]]*\])*): )(.+)$/;
const HIDDEN = '••••';

export function nodesIn(tree: string): Named[] {
  return tree.split('\n').flatMap((line) => {
    const [, quoted, plain = ''] = NODE.exec(line) ?? [];
    const [, role, name = '""'] = ROLE_AND_NAME.exec(quoted?.replaceAll("''", "'") ?? plain) ?? [];
    return role === undefined || role === 'text' ? [] : { role, name: unquoted(name) };
  });
}

/** The nearest first, each once. */
export function nearestTo(wanted: Partial<Named>, nodes: readonly Named[]): Named[] {
  const lower = (wanted.name ?? '').toLowerCase();
  const farness = ({ role, name }: Named) => {
    const own = name.toLowerCase();
    const overlaps = lower !== '' && own !== '' && (own.includes(lower) || lower.includes(own));
    const share = distance(lower, own) / Math.max(lower.length, own.length, 1);
    return share / (overlaps ? 4 : 1) + (wanted.role === undefined || role === wanted.role ? 0 : 0.6);
  };
  const distinct = new Map(nodes.map((node) => [`${node.role} ${node.name}`, node]));
  return [...distinct.values()]
    .filter(({ role, name }) => name !== '' || role === wanted.role)
    .sort((a, b) => farness(a) - farness(b));
}

export function hasFilledField(tree: string): boolean {
  return /^\s*- '?textbox\b.*:/m.test(tree);
}

/** The tree has the value of a password field as it has any other's. It is under its field, if that has a placeholder too. */
export function withoutPasswords(tree: string, passwords: ReadonlySet<string>): string {
  const spaceless = (text: string) => text.replace(/[\s\u200b\u00ad]/g, '');
  const known = new Set(Array.from(passwords, spaceless));
  let field = Infinity;
  return tree.replace(/.+/g, (line) => {
    const depth = line.indexOf('-');
    const isField = /^\s*- '?textbox\b/.test(line);
    if (isField || depth <= field) field = isField ? depth : Infinity;
    const [, start, value = ''] = VALUE.exec(line) ?? [];
    return field <= depth && start && known.has(spaceless(unquoted(value))) ? start + HIDDEN : line;
  });
}

function unquoted(value: string): string {
  if (!value.startsWith('"')) return value;
  const json = value.replace(/\\(?:x(..)|.)/g, (escape, hex?: string) => (hex ? `\\u00${hex}` : escape));
  return unlessThrown(() => String(JSON.parse(json))) ?? value;
}
