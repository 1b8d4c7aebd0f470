import { is as isValid } from 'valibot';
import { isRecord } from '../../base/checks';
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

/** Format 1 passed over "clock" in the metadata, whatever its value. */
export function withoutLaterMetadata(fixture: unknown): unknown {
  if (!isRecord(fixture) || !isRecord(fixture.metadata) || !('clock' in fixture.metadata)) return fixture;
  const { metadata } = fixture;
  return (metadata.format ?? 1) === 1 ? { ...fixture, metadata: { ...metadata, clock: undefined } } : fixture;
}

/** An event that is whole without the later keys means what it meant without them. */
export function dataInFormat1(kind: KnownKind, data: unknown): unknown {
  const later = ADDED_LATER[kind] ?? [];
  if (!isRecord(data) || !later.some((key) => key in data)) return data;
  const rest = Object.fromEntries(Object.entries(data).filter(([key]) => !later.includes(key)));
  return isValid(eventData[kind], rest) ? rest : data;
}
