import { findNodeAtLocation } from 'jsonc-parser';
import type { Source } from '../../base/source';
import { haveSameComments, layoutOf } from '../../json/layout';
import { applyEdits, spliceItems } from '../../json/splice';
import type { Draft } from '../../model/draft';
import { eventsIn, type Fixture } from '../../model/fixture';
import { FORMAT, formatOf } from '../../model/schema';
import type { Edited } from '../format';
import { printEventLike } from './event-layout';
import { eventNodes, treeOf } from './nodes';
import { laterStepEvents } from './print';
import { parseFixture } from './read';
import { setMetadata } from './run';
import { createEventList } from './text-edits';

/** The fixture with more steps, and with the input files and the `outputs` that they bring. */
export function appendSteps(source: Source, { metadata, steps }: Draft): Edited {
  const parsed = parseFixture(source);
  if (!parsed.ok) return `is invalid (${parsed.problems[0].message})`;
  const old = parsed.value;
  const merged = (key: 'files' | 'copied') => {
    const added = Object.entries(metadata[key] ?? {}).filter(
      ([name]) => !Object.hasOwn(old.metadata[key] ?? {}, name),
    );
    return added.length > 0 ? [[key, { ...old.metadata[key], ...Object.fromEntries(added) }] as const] : [];
  };
  const outputs = [...new Set([...(old.metadata.outputs ?? []), ...(metadata.outputs ?? [])])];
  const values = new Map<string, unknown>([...merged('files'), ...merged('copied')]);
  if (outputs.length > (old.metadata.outputs?.length ?? 0)) values.set('outputs', outputs);
  if (metadata.proxy && !old.metadata.proxy) values.set('proxy', true);
  if (formatOf(old.metadata) < FORMAT) values.set('format', FORMAT);
  // A fixture with no "format" takes timestamps of one instant as equal, and must go on doing so.
  if (old.metadata.format === undefined) values.set('masks', [...(old.metadata.masks ?? []), 'instants']);

  const startMs = eventsIn(old).at(-1)?.timeMs ?? 0;
  const events = steps.flatMap((step) => laterStepEvents({ ...step, startMs }));
  const layout = layoutOf(source.text, treeOf(old));
  const list = findNodeAtLocation(treeOf(old), ['events']);
  const last = list?.children?.at(-1);
  const added =
    list && last
      ? spliceItems(
          layout,
          list,
          new Map([[last, { after: events.map((event) => printEventLike(layout, old, last, event)) }]]),
        )
      : createEventList(layout, treeOf(old), list, events);
  const text = applyEdits(source.text, [...setMetadata(layout, old, values), ...added]);
  return haveSameComments(source.text, text) ? { ...source, text } : 'would lose a comment';
}

/** The fixture, whose last step is only a command so far, with a run of that step. */
export function fillLastStep(fixture: Fixture, { metadata, steps: [step] }: Draft): Source {
  const { source } = fixture;
  const layout = layoutOf(source.text, treeOf(fixture));
  const last = eventNodes(fixture).at(-1);
  if (!last?.parent) throw new Error(`${source.path} has no step to fill`);
  const [spelling, ...after] = laterStepEvents(step).map((event) =>
    printEventLike(layout, fixture, last, event),
  );
  const timeout =
    metadata.timeout_ms === fixture.metadata.timeout_ms ? [] : [['timeout_ms', metadata.timeout_ms] as const];
  const edits = [
    ...setMetadata(layout, fixture, new Map(timeout)),
    ...spliceItems(layout, last.parent, new Map([[last, { spelling, after }]])),
  ];
  return { ...source, text: applyEdits(source.text, edits) };
}
