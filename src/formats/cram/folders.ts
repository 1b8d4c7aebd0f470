import { ANY_TEXT } from '../../model/transcript';
import { anyFolder, FOLDER } from '../transcript/patterns';
import type { Options } from './options';

const OUTER_FOLDERS = { cram: '/cramtests-', prysk: '/prysk-tests-', either: 'tests-' };

/**
 * The ways to write a line that names folders of the run, from the tightest to the loosest. Both tools start a test in
 * a folder with the name of its file, which is beside "tmp" in a folder with a random name.
 */
export function spellingsOfFolders(line: string, testName: string, { tool }: Options): string[] {
  const outer = `/${ANY_TEXT}${OUTER_FOLDERS[tool ?? 'either']}${ANY_TEXT}`;
  // prysk prints "$TMPDIR", so only a bare wildcard suits both tools. That must not be all that is left of a path.
  const suitsBoth = tool === undefined && line.includes('${retake.tmp}/');
  const temp = tool === 'prysk' ? '$TMPDIR' : suitsBoth ? ANY_TEXT : `${outer}/tmp`;
  const known: Partial<Record<string, string>> = {
    '${retake.work}': `${outer}/${testName}`,
    '${retake.work}/..': outer,
    '${retake.tmp}': temp,
  };
  // A "/.." after a placeholder was either printed, or is how Retake names the folder above.
  return [
    line.replace(FOLDER, (_, name: string, ups: string) => (known[name] ?? anyFolder(name)) + ups),
    line.replace(FOLDER, (whole, name: string) => known[whole] ?? anyFolder(name)),
    line.replace(FOLDER, (whole) => (whole === '${retake.tmp}' ? temp : ANY_TEXT)),
  ];
}
