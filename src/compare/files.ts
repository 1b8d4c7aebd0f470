import type { Output } from '../session/channels';
import { excerpt } from '../session/display';
import { eventsOf, placeOfCommand, placeOfEvent } from '../session/fixture';
import type { Fixture } from '../session/fixture';
import { placeAt } from '../session/json';
import type { Divergence } from './shape';

export function findFileChange(fixture: Fixture, output: Output): Divergence | undefined {
  const events = eventsOf(fixture, 'file');
  const missing = events.find((event) => !output.files.has(event.data.path));
  if (missing) {
    return {
      reason: `recorded file "${excerpt(missing.data.path)}" was never written`,
      place: placeOfEvent(fixture, missing),
    };
  }
  const recorded = new Set(events.map((event) => event.data.path));
  const added = [...output.files.keys()].find((path) => !recorded.has(path));
  if (added === undefined) return undefined;
  const place = fixture.metadata.outputs
    ? placeAt(fixture, ['metadata', 'outputs'])
    : placeOfCommand(fixture);
  return { reason: `now writes the file "${excerpt(added)}", which was not recorded`, place };
}
