import { mkdirSync, readdirSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { isWithin, statOf, upFrom } from '../../os/disk';
import { showAt } from '../../os/links';
import { withScratchFolder } from '../../os/scratch';
import { SESSIONS_FOLDER } from '../../project/sessions-folder';
import type { RunContext } from '../replay';
import { moduleOf, type GoHarness } from './detect';

export interface Copy {
  /** Its path under testdata/sessions, with `/`. */
  name: string;
  text: string;
}

/**
 * A stand-in for the package's folder whose testdata/sessions holds only `copies`. The rest of the
 * module is linked in, so a test that opens other files by a relative path finds them as under `go test`.
 */
export function withPackageMirror<T>(
  harness: GoHarness,
  copies: readonly Copy[],
  context: RunContext,
  use: (folder: string) => Promise<T>,
): Promise<T> {
  const module = moduleOf(harness);
  const sessions = path.join(harness.folder, SESSIONS_FOLDER);
  return withScratchFolder(context, (scratch) => {
    const mirrored = (real: string) => path.join(scratch, path.basename(module), path.relative(module, real));
    const folders = new Set<string>();
    for (const { name, text } of copies) {
      const real = path.join(sessions, name);
      mkdirSync(path.dirname(mirrored(real)), { recursive: true });
      writeFileSync(mirrored(real), text);
      for (const folder of upFrom(path.dirname(real))) if (isWithin(module, folder)) folders.add(folder);
    }
    for (const folder of folders) {
      for (const entry of statOf(folder) ? readdirSync(folder, { withFileTypes: true }) : []) {
        const real = path.join(folder, entry.name);
        const mayLeadToFixtures =
          isWithin(sessions, real) && (!entry.isFile() || /\.json$/i.test(entry.name));
        if (!folders.has(real) && !mayLeadToFixtures) showAt(real, mirrored(real));
      }
    }
    return use(mirrored(harness.folder));
  });
}
