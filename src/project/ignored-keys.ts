import { keysOf } from '../base/checks';
import { metadataEntries } from '../model/schema';
import { CONFIG_NAME, configSchema } from './config';
import { peers } from './peer-config';
import type { Setting } from './project';

/** A user's own notes, which are not meant for Retake. */
const NOTE = /^(?:x[-_]|[$_]|\/\/|comment$|note$)/i;

/** Why Retake passes over a key of a fixture. A harness may have uses for any that Retake has none for. */
export function explainIgnoredKey(key: string, { driver }: Setting): string | undefined {
  if (keysOf(configSchema).includes(key)) return `Here it is ignored: it belongs in ${CONFIG_NAME}.`;
  if (keysOf(peers).includes(key)) return `Here it is ignored: it belongs to a peer in ${CONFIG_NAME}.`;
  if (Object.hasOwn(metadataEntries, key)) return 'Here it is ignored: it belongs directly in "metadata".';
  return !driver.can.runsProgram || NOTE.test(key)
    ? undefined
    : 'It is ignored. If it is a note of your own, start its name with "x-".';
}
