import type { Source } from '../../base/source';
import type { NewEvent } from '../../model/draft';
import { eventsIn } from '../../model/fixture';
import type { Insertion } from '../../model/new-call';
import { insertEvents } from '../json/insert-events';
import { laterStepEvents } from '../json/print';
import type { Reading } from './read';
import { assignTraffic, withTraffic, withTrafficFile } from './traffic-file';

/** Only the traffic file changes, and only by what is added. */
export function withInsertedCall(
  { fixture: { source }, written, trafficFile, storedIndexes }: Reading,
  { step, after, events }: Insertion,
): Source {
  const scripts = written.steps.slice(0, step + 1).map(({ script }) => script);
  if (!trafficFile)
    return withTraffic(
      source,
      scripts.map((script, index) => ({ script, events: index === step ? events : [] })),
    );
  const insert = (index: number, added: readonly NewEvent[]) =>
    withTrafficFile(source, insertEvents(trafficFile, index, added));

  const { steps } = assignTraffic(trafficFile, scripts);
  const own = steps[step];
  if (own) {
    const [first] = own.events;
    const start = first?.kind === 'run' ? first.index : -1;
    const stored = storedIndexes.get(after);
    return insert(
      stored !== undefined && own.events.some(({ index }) => index === stored) ? stored : start,
      events,
    );
  }
  // Each earlier time that the command is there needs a step too.
  const missing = scripts.filter((script, index) => script === scripts[step] && !steps[index]);
  const last = eventsIn(trafficFile).at(-1);
  const commands = missing.flatMap((script) =>
    laterStepEvents({ args: [script], startMs: last?.timeMs, events: [] }),
  );
  const timed = events.map((event) => ({ ...event, time_ms: last?.timeMs ?? 0 }));
  return insert(last?.index ?? -1, [...commands, ...timed]);
}
