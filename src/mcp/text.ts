/** Of one screen, page or diff. An agent's context is small, and a program may print megabytes. */
export const LONGEST_TEXT = 20_000;

const MOST_NAMED = 10;

export function counted(count: number, noun: string): string {
  return `${count} ${noun}${count === 1 ? '' : 's'}`;
}

export function listed(names: readonly string[]): string {
  const more = names.length - MOST_NAMED;
  return names.slice(0, MOST_NAMED).join(', ') + (more > 0 ? ` and ${more} more` : '');
}

export function startOf(text: string, length = LONGEST_TEXT): string {
  const rest = text.length - length;
  return rest > 0 ? `${text.slice(0, length).toWellFormed()}\n[${rest} more characters are left out]` : text;
}

export function endOf(text: string): string {
  const rest = text.length - LONGEST_TEXT;
  return rest > 0 ? `[${rest} earlier characters are left out]\n${text.slice(rest).toWellFormed()}` : text;
}

/** Each line gets a margin, so that a program's text cannot pass for Retake's. */
export function indented(text: string, margin = '  '): string {
  return margin + text.trimEnd().replaceAll('\n', `\n${margin}`);
}
