import { splitLines, withoutNewline, type LineKey } from '../base/lines';

/** How much longer than the recorded prefix a masked one may have grown. */
const PREFIX_SLACK = 64;

/**
 * A process has no error value, so `run_error` follows stderr: it is what comes after the prefix that
 * stood before it when recorded. If that prefix is gone, the prefix is returned instead.
 */
export function followRunError(
  runError: string,
  recorded: string,
  actual: string,
  key: LineKey,
): { runError: string } | { lostPrefix: string } {
  const ending = `${runError}\n`;
  if (actual.endsWith(ending) || !recorded.endsWith(ending)) return { runError };
  const before = recorded.slice(0, -ending.length);
  const prefix = before.slice(before.lastIndexOf('\n') + 1);

  const lines = splitLines(actual);
  let rest = '';
  for (const line of lines.reverse()) {
    rest = line + rest;
    const length = prefixLength(line, prefix, key);
    if (length !== undefined) return { runError: withoutNewline(rest.slice(length)).toWellFormed() };
  }
  return { lostPrefix: prefix };
}

function prefixLength(line: string, prefix: string, key: LineKey): number | undefined {
  if (line.startsWith(prefix)) return prefix.length;
  const wanted = key(prefix);
  if (wanted === prefix) return undefined;
  for (let length = Math.min(line.length, prefix.length + PREFIX_SLACK); length > 0; length--) {
    if (key(line.slice(0, length)) === wanted) return length;
  }
  return undefined;
}
