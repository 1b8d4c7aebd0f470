import { shortDigest, type SecretValues } from './redactor';

const CHECKED = /\$\{secret\.(\w+)#([\da-f]+)\}/;

/**
 * The program's own credentials that new lines hold in clear, where old lines had their placeholders. That is so
 * when a replay prints one and does not send it, so that no traffic gives it away.
 */
export function revealedSecrets(before: readonly string[], after: readonly string[]): SecretValues {
  const revealed = new Map<string, string>();
  const kept = new Set(after);
  for (const line of new Set(before)) {
    const match = kept.has(line) ? undefined : CHECKED.exec(line);
    if (!match) continue;
    const { 0: placeholder, 1: name = '', 2: check, index } = match;
    const [start, end] = [line.slice(0, index), line.slice(index + placeholder.length)];
    const value = after
      .filter((each) => each.startsWith(start) && each.endsWith(end))
      .map((each) => each.slice(start.length, each.length - end.length))
      .find((each) => shortDigest(each) === check);
    if (value !== undefined) revealed.set(name, value);
  }
  return revealed;
}
