/** With LF for each CRLF. What is no text, such as a picture, stays as it is. */
export function withUnixLineEnds(text: string): string {
  return text.includes('\r\n') && isText(text) ? text.replaceAll('\r\n', '\n') : text;
}

/** `after`, with the line ends that `before` has throughout, or else with LF. */
export function inLineEndsOf(before: string, after: string): string {
  const isCrlf = before.includes('\r\n') && !/(?<!\r)\n/.test(before);
  return isCrlf && isText(after) ? after.replace(/\r?\n/g, '\r\n') : after;
}

export function isText(text: string): boolean {
  return text.isWellFormed() && !text.includes('\0');
}
