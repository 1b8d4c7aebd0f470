import assert from 'node:assert/strict';
import { readdirSync } from 'node:fs';
import type { TestProject } from '../../support/project';

export const LCOV = 'coverage/lcov.info';

/** For each file, the count of each line. */
export function countsIn(lcov: string): Record<string, Record<number, number>> {
  const records = lcov.split('end_of_record\n').slice(0, -1);
  return Object.fromEntries(
    records.map((record) => [
      /^SF:(.*)$/m.exec(record)?.[1] ?? '',
      Object.fromEntries(
        Array.from(record.matchAll(/^DA:(\d+),(\d+)$/gm), ([, line, count]) => [Number(line), Number(count)]),
      ),
    ]),
  );
}

/** Each line of code in `sources` ends in a comment such as "// 2": the number of fixtures that run it. */
export function assertCounts(lcov: string, sources: Record<string, string>): void {
  const expected = Object.entries(sources).map(([name, source]) => {
    const lines = source.split('\n').flatMap((line, index) => {
      const count = /(?:\/\/|#) (\d+)\r?$/.exec(line)?.[1];
      return count === undefined ? [] : [[index + 1, Number(count)] as const];
    });
    return [name, Object.fromEntries(lines)] as const;
  });
  assert.deepEqual(countsIn(lcov), Object.fromEntries(expected));
}

export function namesUnder(project: TestProject): string[] {
  return readdirSync(project.root, { recursive: true, encoding: 'utf8' }).sort();
}
