import { findNodeAtLocation } from 'jsonc-parser';
import type { JSONPath } from 'jsonc-parser';
import type { Fixture } from '../session/fixture';
import { keysIn } from '../session/json';
import { metadataEntries } from '../session/schema';
import type { Problem } from '../session/source';
import { terminal } from '../session/terminal-schema';
import { ignoredKeys } from '../session/unknown-keys';
import { keysOf, MAX_PROBLEMS } from '../session/validate';
import { CONFIG_NAME, configSchema } from './config';
import { peers } from './peer-config';
import type { Setting } from './project';

/** A user's own notes, which are not meant for Retake. */
const NOTE = /^(?:x[-_]|[$_]|\/\/|comment$|note$)/i;

/** The keys around the events' data that Retake passes over. A harness may have uses for any of them. */
export function ignoredKeyWarnings(fixture: Fixture, { runner }: Setting): Problem[] {
  const explain = (key: string) => {
    if (keysOf(configSchema).includes(key)) return `Here it is ignored: it belongs in ${CONFIG_NAME}.`;
    if (keysOf(peers).includes(key)) return `Here it is ignored: it belongs to a peer in ${CONFIG_NAME}.`;
    if (Object.hasOwn(metadataEntries, key)) return 'Here it is ignored: it belongs directly in "metadata".';
    return runner.kind !== 'process' || NOTE.test(key)
      ? undefined
      : 'It is ignored. If it is a note of your own, start its name with "x-".';
  };
  const check = (at: JSONPath, known: readonly string[], node = findNodeAtLocation(fixture.tree, at)) =>
    ignoredKeys(fixture, at, keysIn(node), known, explain);
  const events = findNodeAtLocation(fixture.tree, ['events'])?.children ?? [];
  return [
    ...check([], ['metadata', 'events']),
    ...check(['metadata'], Object.keys(metadataEntries)),
    ...check(['metadata', 'terminal'], keysOf(terminal)),
    ...events.flatMap((node, index) => check(['events', index], ['time_ms', 'kind', 'data'], node)),
  ].slice(0, MAX_PROBLEMS);
}
