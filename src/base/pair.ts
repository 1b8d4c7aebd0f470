const MAX_CELLS = 40_000;

/**
 * For each removed line of a hunk, the index of the added line that replaces it, or -1 where none does.
 * Lines pair up in order, with those that they resemble most.
 */
export function pairLines(removed: readonly string[], added: readonly string[]): number[] {
  const [rows, columns] = [removed.length, added.length];
  if (rows * columns > MAX_CELLS) return removed.map((_, index) => (index < columns ? index : -1));

  const addedWords = added.map(wordsOf);
  const scores = removed.map(wordsOf).map((words) => addedWords.map((other) => resemblance(words, other)));
  const best = new Float64Array((rows + 1) * (columns + 1));
  const at = (i: number, j: number) => best[i * (columns + 1) + j] ?? 0;
  const paired = (i: number, j: number) => (scores[i]?.[j] ?? 0) + at(i + 1, j + 1);
  for (let i = rows - 1; i >= 0; i--) {
    for (let j = columns - 1; j >= 0; j--) {
      best[i * (columns + 1) + j] = Math.max(paired(i, j), at(i + 1, j), at(i, j + 1));
    }
  }

  const partners = removed.map(() => -1);
  for (let i = 0, j = 0; i < rows && j < columns;) {
    if (at(i, j) === paired(i, j)) partners[i++] = j++;
    else if (at(i, j) === at(i + 1, j)) i++;
    else j++;
  }
  return partners;
}

function wordsOf(line: string): Set<string> {
  return new Set(line.slice(0, 1000).match(/[\p{L}\p{N}]{1,4}|\S/gu));
}

/** Never zero, so that unrelated lines still pair up where nothing better is on offer. Exact in binary, so ties are ties. */
function resemblance(a: ReadonlySet<string>, b: ReadonlySet<string>): number {
  let shared = 0;
  for (const word of a) if (b.has(word)) shared++;
  return 1 + Math.round((1000 * shared) / Math.max(a.size, b.size, 1));
}
