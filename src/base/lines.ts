/** Maps a line to a key. Two lines count as equal when their keys are. */
export type LineKey = (line: string) => string;

export const exactly: LineKey = (line) => line;

export function splitLines(text: string): string[] {
  const lines: string[] = [];
  for (let start = 0; start < text.length;) {
    const end = text.indexOf('\n', start) + 1 || text.length;
    lines.push(text.slice(start, end));
    start = end;
  }
  return lines;
}

export function withoutNewline(line: string): string {
  return line.endsWith('\n') ? line.slice(0, -1) : line;
}

/** The offset at which each text starts when they are joined, and then the total length. */
export function offsetsOf(texts: readonly string[]): number[] {
  const offsets = [0];
  let offset = 0;
  for (const text of texts) offsets.push((offset += text.length));
  return offsets;
}
