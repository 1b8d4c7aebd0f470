import { findNodeAtLocation, type Node } from 'jsonc-parser';
import type { GenericSchema } from 'valibot';
import { decodeBytes, unfinishedTailLength } from '../../base/bytes';
import { offsetsOf } from '../../base/lines';
import {
  errorAt,
  failure,
  isError,
  unless,
  type Parsed,
  type Problem,
  type Source,
  type Span,
} from '../../base/source';
import type { ValuePath } from '../../base/values';
import { keyOf, placeAt } from '../../json/document';
import { valueOfNode } from '../../json/parse-value';
import { MAX_PROBLEMS, validate, valueAt } from '../../json/validate';
import { holdsText, TEXT_KINDS, type TextEvent } from '../../model/channels';
import type { EventOf, Fixture, FixtureEvent, Spans, Step, StoredText } from '../../model/fixture';
import { eventData, fixtureSchema, FORMAT, formatOf, type KnownKind } from '../../model/schema';
import { contradictions } from './contradictions';
import { dataInFormat1, isLaterKind, withoutLaterMetadata } from './format-1';
import { contentKey, parseDocument } from './nodes';
import { unknownDataKeys } from './unknown-keys';

/** As deep as a message points, which is to the pattern of a mask. */
const METADATA_DEPTH = 3;

export function parseFixture(source: Source): Parsed<Fixture> {
  const json = parseDocument(source);
  if (!json.ok) return json;
  const document = json.value;

  const format = valueAt(document, ['metadata', 'format']);
  if (typeof format === 'number' && format > FORMAT) {
    const message = `the fixture is in format ${format}, and this Retake reads formats up to ${FORMAT}. Update Retake.`;
    return failure(errorAt(placeAt(document, ['metadata', 'format']), message));
  }

  const checked = validate(document, [], fixtureSchema, withoutLaterMetadata(valueAt(document, [])));
  if (!checked.ok) return checked;
  const { args, env, stdin_closed: stdinClosed, ...metadata } = checked.value.metadata;
  delete metadata.run_error;
  const nodeAt = (...path: ValuePath) => findNodeAtLocation(document.tree, path) ?? document.tree;
  const problems: Problem[] = [];
  const events = (checked.value.events ?? []).map(
    ({ kind, time_ms: timeMs = 0, data }, index): FixtureEvent => {
      const node = findNodeAtLocation(nodeAt('events', index), ['data']);
      const isData = node && !TEXT_KINDS.includes(kind);
      const base = {
        index,
        timeMs,
        span: spanOf(nodeAt('events', index, 'kind')),
        ...(isData && { exact: valueOfNode(source.text, node), spans: spansOf(node, 1) }),
      };
      if (!Object.hasOwn(eventData, kind) || (isLaterKind(kind) && formatOf(metadata) < 2))
        return { ...base, kind: 'other', name: kind, data };
      const schema: GenericSchema<Record<string, unknown>, unknown> = eventData[kind as KnownKind];
      const known = formatOf(metadata) < 2 ? dataInFormat1(kind as KnownKind, data ?? {}) : (data ?? {});
      const result = validate(document, ['events', index, 'data'], schema, known);
      if (!result.ok && problems.length < MAX_PROBLEMS) problems.push(...result.problems);
      return { ...base, kind, data: known } as EventOf<KnownKind>;
    },
  );
  const [problem, ...others] = problems;
  if (problem) return failure(problem, ...others);

  const metadataSpans = spansOf(nodeAt('metadata'), METADATA_DEPTH);
  const span = metadataSpans.parts?.get('args')?.name ?? metadataSpans.value;
  const steps = divide({ args, env: env ?? undefined, stdinClosed, span, events: [], runErrors: [] }, events);
  for (const step of steps) {
    addTexts(step.events, (event) => nodeAt('events', event.index, 'data', contentKey(event)));
    const exits = step.events.flatMap(({ kind, index }) =>
      kind === 'exit' ? nodeAt('events', index, 'data') : [],
    );
    step.runErrors = [...(step === steps[0] ? [nodeAt('metadata')] : []), ...exits].flatMap((holder) => {
      const node = findNodeAtLocation(holder, ['run_error']);
      return node?.type === 'string' ? { text: node.value as string, span: spanOf(node) } : [];
    });
  }
  const fixture: Fixture = { source, metadata, metadataSpans, steps };
  return unless([...unknownDataKeys(fixture).filter(isError), ...contradictions(fixture)], fixture);
}

/** Each `run` event starts a step, and is its first event. */
function divide(first: Step, events: readonly FixtureEvent[]): Fixture['steps'] {
  const steps: Fixture['steps'] = [first];
  for (const event of events) {
    if (event.kind === 'run') {
      const { args, env, stdin_closed: stdinClosed } = event.data;
      const span = event.spans?.parts?.get('args')?.name ?? event.span;
      steps.push({ args, env: env ?? undefined, stdinClosed, span, events: [], runErrors: [] });
    }
    steps.at(-1)?.events.push(event);
  }
  return steps;
}

/** A character whose bytes span two events of a stream goes to the later. */
function addTexts(events: readonly FixtureEvent[], contentOf: (event: TextEvent) => Node): void {
  const unfinished = new Map<string, { stored: StoredText; bytes: Buffer }>();
  for (const event of events.filter(holdsText)) {
    const content = contentOf(event);
    const strings = content.children ?? (content.type === 'string' ? [content] : []);
    const stored: StoredText = (event.stored = {
      text: '',
      span: spanOf(content),
      starts: [0],
      offsets: strings.map((node) => node.offset),
      lengths: strings.map((node) => node.length),
    });
    if (contentKey(event) !== 'base64') {
      const texts = strings.map((node) => node.value as string);
      stored.text = texts.join('');
      stored.starts = offsetsOf(texts);
      stored.starts.pop();
      if (stored.text !== '') unfinished.delete(event.kind);
    } else if (content.value !== '') {
      const before = event.kind === 'file' ? undefined : unfinished.get(event.kind);
      const cut = before ? before.bytes.length - unfinishedTailLength(before.bytes) : 0;
      const carried = before?.bytes.subarray(cut) ?? Buffer.alloc(0);
      if (before && carried.length > 0) before.stored.text = decodeBytes(before.bytes.subarray(0, cut));
      const bytes = Buffer.concat([carried, Buffer.from(content.value as string, 'base64')]);
      Object.assign(stored, { text: decodeBytes(bytes), encoded: true, continues: carried.length > 0 });
      unfinished.set(event.kind, { stored, bytes });
    }
  }
}

/** Without its node, which would keep the whole tree in memory. */
function spanOf({ offset, length }: Span): Span {
  return { offset, length };
}

function spansOf(node: Node, depth: number): Spans {
  const key = keyOf(node);
  const parts = (depth > 0 ? (node.children ?? []) : []).map((child, index): [string | number, Spans] => {
    const [name = child, value = child] = node.type === 'object' ? (child.children ?? []) : [];
    return [node.type === 'object' ? String(name.value) : index, spansOf(value, depth - 1)];
  });
  return {
    value: spanOf(node),
    name: key && spanOf(key),
    parts: parts.length > 0 ? new Map(parts) : undefined,
  };
}
