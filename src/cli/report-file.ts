import { mkdirSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { describeSystemError, errorCode } from '../os/disk';

/** It makes the folder too, and throws an error that is fit to be shown. */
export function writeReport(
  kind: 'JUnit' | 'Markdown',
  file: string,
  text: string,
  flag: 'w' | 'a' = 'w',
): void {
  try {
    mkdirSync(path.dirname(file), { recursive: true });
    writeFileSync(file, text, { flag });
  } catch (error) {
    const why = errorCode(error) === 'EISDIR' ? 'it is a folder' : describeSystemError(error);
    throw new Error(
      `cannot write the ${kind} report "${file}": ${why}. Give --${kind.toLowerCase()} another file.`,
      {
        cause: error,
      },
    );
  }
}
