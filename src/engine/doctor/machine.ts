import { mkdtempSync, realpathSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { engines } from '../../../package.json';
import { startOf } from '../../base/source';
import { isAtLeast } from '../../base/versions';
import type { RunContext } from '../../drivers/replay';
import { describeSystemError } from '../../os/disk';
import { findExecutable } from '../../os/executable';
import { removeFolder } from '../../os/scratch';
import { findFfmpeg } from '../export/ffmpeg';
import type { Findings } from './findings';

export function checkNode(version: string, findings: Findings): void {
  const oldest = engines.node.replace('>=', '');
  if (isAtLeast(version, oldest)) findings.fact('Node.js', version);
  else
    findings.error(
      startOf(process.execPath),
      `Node.js ${version} is too old for Retake. Install ${oldest} or later.`,
    );
}

/** Only one export needs it, so its absence is no problem. */
export async function checkFfmpeg(findings: Findings, context: RunContext): Promise<void> {
  const ffmpeg = await findFfmpeg(context);
  findings.fact('MP4 export', 'lack' in ffmpeg ? ffmpeg.lack : ffmpeg.executable);
}

/** Returns a scratch folder for the caller to remove, if one can be made. */
export function checkTemporaryFolder(findings: Findings): string | undefined {
  const place = startOf(tmpdir());
  let scratch: string | undefined;
  try {
    scratch = realpathSync.native(mkdtempSync(path.join(tmpdir(), 'retake-')));
    writeFileSync(path.join(scratch, 'probe'), '#!/bin/sh\n', { mode: 0o700 });
  } catch (error) {
    if (scratch) removeFolder(scratch);
    findings.error(
      place,
      `cannot write to the temporary folder: ${describeSystemError(error)}. Set TMPDIR to a writable one.`,
    );
    return undefined;
  }
  // access(2) denies execution on a file system that is mounted noexec.
  if (findExecutable('./probe', scratch, {})) findings.fact('temporary folder', tmpdir());
  else
    findings.warning(
      place,
      'the temporary folder forbids execution, so no fixture can run a program of its own "files" or "setup". Set TMPDIR to one that is not mounted noexec.',
    );
  return scratch;
}
