import { is as isValid } from 'valibot';
import { isRecord } from '../../base/checks';
import { flowData } from '../../model/flow-schema';
import { eventData, type KnownKind } from '../../model/schema';

/** The keys of an event's data that format 1 passed over. */
const ADDED_LATER: Partial<Record<KnownKind, readonly string[]>> = {
  stdout: ['text'],
  stderr: ['text'],
  stdin: ['lines'],
  file: ['text', 'mode', 'link', 'folder'],
  screen: ['text', 'leaves', 'erased'],
  wait: ['lines'],
  grpc: ['checked'],
};

/** To format 1 it is a kind like any other that it does not know. */
export function isLaterKind(kind: string): boolean {
  return kind === 'run' || Object.hasOwn(flowData, kind);
}

/** Format 1 passed over "clock", "paced", "platforms", "browser" and "desktop" in the metadata, whatever their values. A "proxy" that is no flag was the user's own key. */
export function withoutLaterMetadata(fixture: unknown): unknown {
  if (!isRecord(fixture) || !isRecord(fixture.metadata) || (fixture.metadata.format ?? 1) !== 1)
    return fixture;
  const metadata = { ...fixture.metadata };
  delete metadata.clock;
  delete metadata.paced;
  delete metadata.platforms;
  delete metadata.browser;
  delete metadata.desktop;
  if (typeof metadata.proxy !== 'boolean') delete metadata.proxy;
  return { ...fixture, metadata };
}

/** An event that is whole without the later keys means what it meant without them. */
export function dataInFormat1(kind: KnownKind, data: unknown): unknown {
  const later = ADDED_LATER[kind] ?? [];
  if (!isRecord(data) || !later.some((key) => key in data)) return data;
  const rest = Object.fromEntries(Object.entries(data).filter(([key]) => !later.includes(key)));
  return isValid(eventData[kind], rest) ? rest : data;
}
