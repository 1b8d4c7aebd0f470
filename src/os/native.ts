import { createRequire } from 'node:module';
import type Koffi from 'koffi';

/** A system library, for the calls that Node lacks on Windows and macOS. With null, those that Node itself has loaded. */
export function loadSystemLibrary(name: string | null): ReturnType<typeof Koffi.load> {
  return (createRequire(__filename)('koffi') as typeof Koffi).load(name);
}
