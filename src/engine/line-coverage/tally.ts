import { remember } from '../../base/remember';
import type { CoveredFile, FileLines } from '../../model/line-coverage';

/** Adds up the lines of many fixtures. A line that any statement of it was run on is reached. */
export class Tally {
  private readonly byFile = new Map<string, Map<number, number[]>>();

  add(fixture: number, files: readonly FileLines[]): void {
    for (const { file, reached, missed } of files) {
      const byLine = remember(this.byFile, file, () => new Map<number, number[]>());
      for (const line of missed) remember(byLine, line, () => []);
      for (const line of reached) {
        const fixtures = remember(byLine, line, () => []);
        if (fixtures.at(-1) !== fixture) fixtures.push(fixture);
      }
    }
  }

  /** In an order that does not depend on which replay ended first. */
  files(): CoveredFile[] {
    const files = Array.from(this.byFile, ([path, byLine]) => ({
      path,
      lines: Array.from(byLine, ([line, fixtures]) => ({
        line,
        fixtures: fixtures.toSorted((a, b) => a - b),
      })).sort((a, b) => a.line - b.line),
    }));
    return files.filter(({ lines }) => lines.length > 0).sort((a, b) => (a.path < b.path ? -1 : 1));
  }
}
