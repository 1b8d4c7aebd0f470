/*
 * cram matches bytes with Python's `re`. This gives the JavaScript pattern that matches the same lines, or refuses.
 * Flags are refused, since they must come first, and there cram has the indent.
 */

/** Its message completes "this pattern". */
class Refusal extends Error {}

const TOKEN =
  /\[\^?\]?(?:\\.|[^\\\]])*\]|\\(?:x[\da-fA-F]{2}|0[0-7]{0,2}|[1-3][0-7]{2}|[1-9]\d?|.)|\(\?(?:P<\w+>|P=\w+\)|#[^)]*\)|<?[=!]|:|.?)|(?:[*+?]|\{(?:\d+|\d*,\d*)\})[?+]?|./gs;
const IN_CLASS = /\\(?:x[\da-fA-F]{2}|[0-7]{1,3}|.)|./gs;
const REPEAT = /^(?:[*+?]|\{[\d,]+\})/;
const CONTROLS: Record<string, number> = { a: 7, t: 9, n: 10, v: 11, f: 12, r: 13 };
const ANCHORS: Record<string, string> = {
  '^': '^',
  $: '$',
  '\\A': '^',
  '\\Z': '$',
  '\\b': '\\b',
  '\\B': '(?:(?!^$)\\B)',
};

/** A byte beyond ASCII is no letter and no space to Python, and neither is a character for private use to JavaScript. */
const HIGH_BYTES = 0xe000;

/** Whether a line, given as bytes, matches; or why the pattern cannot be used, which completes "this pattern". */
export function pythonPattern(bytes: string): ((line: string) => boolean) | string {
  try {
    // cram appends its anchor to the text of the pattern, so only the last alternative has to reach the end.
    const pattern = new RegExp(`^(?:${translate(bytes)}$)`, 's');
    return (line) =>
      pattern.test(
        line.replace(/[\x80-\xff]/g, (byte) => String.fromCharCode(HIGH_BYTES + byte.charCodeAt(0))),
      );
  } catch (error) {
    return error instanceof Refusal ? error.message : 'is not valid';
  }
}

function translate(source: string): string {
  const tokens = (source.match(TOKEN) ?? []).filter((token) => !token.startsWith('(?#'));
  const open: { token: string; number?: number }[] = [];
  const names = new Map<string, number>();
  /** The groups that have surely matched. To an unmatched group, Python's reference fails and JavaScript's succeeds. */
  const sure = new Set<number | undefined>();
  let count = 0;
  const reference = (number: number | undefined, token: string) => {
    if (sure.has(number)) return `(?:\\${number ?? ''})`;
    throw new Refusal(`has "${token}", a reference to a group that may not have matched`);
  };

  const parts = tokens.map((token, index) => {
    const [previous = '(', next = ''] = [tokens[index - 1], tokens[index + 1]];
    const looksBehind = open.some((group) => /^\(\?<[=!]/.test(group.token));
    if (looksBehind && (token === '|' || /^(?:[*+?]|\{\d*,|\\[1-9]|\(\?P=)/.test(token)))
      throw new Refusal('looks behind for text whose length may vary');
    if (REPEAT.test(token)) {
      if (/.\+$/.test(token)) throw new Refusal(`has the possessive repeat "${token}"`);
      if (REPEAT.test(previous) || previous in ANCHORS || (/^[(|]/.test(previous) && !previous.endsWith(')')))
        throw new Refusal('is not valid');
      return token.replace('{,', '{0,');
    }
    if (token === '|' && open.length === 0) sure.clear();
    if (token === ')') {
      const group = open.pop();
      if (!group) throw new Refusal('is not valid');
      if (open.length === 0 && group.number !== undefined && !REPEAT.test(next)) sure.add(group.number);
    }
    if (token.startsWith('(?P=')) return reference(names.get(token.slice(4, -1)), token);
    if (/^\\[1-9]\d?$/.test(token)) return reference(Number(token.slice(1)), token);
    if (token === '(' || token.startsWith('(?P<')) {
      const name = token.slice(4, -1);
      if (name !== '' && (names.has(name) || /^\d/.test(name))) throw new Refusal('is not valid');
      open.push({ token, number: ++count });
      names.set(name, count);
      return '(';
    }
    if (token.startsWith('(?')) {
      if (!/^\(\?(?::|<?[=!])$/.test(token))
        throw new Refusal(`has "${token}", which Retake cannot match as Python does`);
      open.push({ token });
      return token;
    }
    if (token.startsWith('[')) return characterClass(token);
    return ANCHORS[token] ?? (/^[.|)]$/.test(token) ? token : character(token));
  });
  if (open.length > 0) throw new Refusal('is not valid');
  return parts.join('');
}

function characterClass(token: string): string {
  const [, negation = '', inner] = /^\[(\^?)(.+)\]$/s.exec(token) ?? [];
  if (inner === undefined || token === '[^]') throw new Refusal('is not valid');
  const items = inner.match(IN_CLASS) ?? [];
  const member = (item: string) => character(item === '\\b' ? '\b' : item);
  let members = '';
  for (let at = 0; at < items.length; at++) {
    const [from = '', dash, to] = items.slice(at, at + 3);
    members += member(from);
    if (dash !== '-' || to === undefined) continue;
    if (/\\[dswDSW]/.test(member(from) + member(to))) throw new Refusal('is not valid');
    members += `-${member(to)}`;
    at += 2;
  }
  return `[${negation}${members}]`;
}

function character(token: string): string {
  if (/^\\[dswDSW]$/.test(token)) return token;
  const code = codeOf(token);
  if (code === undefined || code > 0xff) throw new Refusal(`has "${token}", which is not valid`);
  return `\\u${(code < 0x80 ? code : HIGH_BYTES + code).toString(16).padStart(4, '0')}`;
}

function codeOf(token: string): number | undefined {
  if (!token.startsWith('\\')) return token.charCodeAt(0);
  const escape = token.slice(1);
  if (/^x../.test(escape)) return parseInt(escape.slice(1), 16);
  if (/^[0-7]+$/.test(escape)) return parseInt(escape, 8);
  return /^[^A-Za-z\d]$/.test(escape) ? escape.charCodeAt(0) : CONTROLS[escape];
}
