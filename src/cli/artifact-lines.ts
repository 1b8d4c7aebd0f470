import path from 'node:path';
import { commandLine, counted, visible } from '../base/display';
import { hasPictures, type Result } from '../compare/result';
import { PAGE_NAME } from '../model/artifacts';
import { asArgument, shownPath } from './targets';

const MOST_NAMED = 10;

/** Where a run's artifacts are, or how to get them where text cannot show a change. */
export function artifactLines(results: readonly Result[]): string[] {
  const written = results.flatMap(({ artifactsFolder: folder, verdict }) =>
    folder ? { folder, verdict } : [],
  );
  const [first] = written;
  if (first) {
    const failed = written.filter(({ verdict }) => verdict !== 'passed').slice(0, MOST_NAMED);
    return [
      `The artifacts of ${counted(written.length, 'flow')} are in ${shownPath(path.dirname(first.folder))}`,
      ...failed.map(
        ({ folder, verdict }) =>
          `To see what ${verdict === 'unstable' ? 'varies' : verdict}, open ${shownPath(path.join(folder, PAGE_NAME))}`,
      ),
    ].map((line) => visible(line));
  }
  const paths = results.filter(hasPictures).map((result) => asArgument(shownPath(result.path)));
  return paths.length > 0
    ? [`To see the screenshots, run: ${commandLine(['retake', 'run', '--artifacts', 'artifacts', ...paths])}`]
    : [];
}
