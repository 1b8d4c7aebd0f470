import { counted } from '../../base/display';
import type { CoveredFile } from '../../model/line-coverage';

/** A line's count is the number of fixtures that reach it. */
export function lcovOf(files: readonly CoveredFile[], nameOf: (path: string) => string): string {
  const records = files.map((file) => [
    'TN:',
    `SF:${nameOf(file.path)}`,
    ...file.lines.map(({ line, fixtures }) => `DA:${line},${fixtures.length}`),
    `LF:${file.lines.length}`,
    `LH:${reachedIn(file)}`,
    'end_of_record\n',
  ]);
  return records.map((lines) => lines.join('\n')).join('');
}

export function summaryOf(files: readonly CoveredFile[]): string {
  const sum = (count: (file: CoveredFile) => number) => files.reduce((total, file) => total + count(file), 0);
  const [reached, all] = [sum(reachedIn), sum(({ lines }) => lines.length)];
  // Rounded down, so that 100% means every line.
  const percent = Math.floor((reached * 1000) / all) / 10;
  return `The fixtures reach ${reached} of ${counted(all, 'line')} (${percent}%) in ${counted(files.length, 'file')}.`;
}

function reachedIn({ lines }: CoveredFile): number {
  return lines.filter(({ fixtures }) => fixtures.length > 0).length;
}
