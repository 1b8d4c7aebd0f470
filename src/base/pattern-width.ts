const TOKEN =
  /\\k<[^>]*>|\\[^]|\[(?:\\[^]|[^\]\\])*\]|\((?:\?(?:<?[=!]|<[^>]*>|[a-z-]*:))?|\{\d+(?:,\d*)?\}|[^]/g;

/** Whether a valid pattern has no part that can take a character, as with `^`, `\b` or a lookaround alone. */
export function matchesOnlyEmpty(pattern: string): boolean {
  // For each open group, whether each of its items so far can take a character.
  const outer: { opener: string; items: boolean[] }[] = [];
  let items: boolean[] = [];
  let captures = false;
  for (const [token] of pattern.matchAll(TOKEN)) {
    if (token.startsWith('(')) {
      outer.push({ opener: token, items });
      items = [];
    } else if (token === ')') {
      const takes = items.includes(true);
      const group = outer.pop();
      const looks = /[=!]$/.test(group?.opener ?? '');
      captures ||= takes && !looks;
      items = group?.items ?? [];
      items.push(takes && !looks);
    } else if (/^\{0+(?:,0+)?\}$/.test(token)) {
      items.pop();
    } else if (/^\\[1-9k]/.test(token)) {
      // With no group before it, it may be an octal escape.
      items.push(captures || !pattern.includes('('));
    } else if (!/^(?:[|*+?]|\{.+)$/.test(token)) {
      items.push(!['^', '$', '\\b', '\\B', '[]'].includes(token));
    }
  }
  return !items.includes(true);
}
