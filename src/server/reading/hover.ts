import { findNodeAtOffset, getNodePath, type JSONPath, type Node } from 'jsonc-parser';
import type { Hover } from 'vscode-languageserver/node';
import { commandLine } from '../../base/display';
import type { Position } from '../../base/source';
import { contentOfFile } from '../../model/channels';
import { describeFile, isRegular, kindOf, printMode, shapeOf } from '../../model/file-shapes';
import { eventsIn, firstStep, type FixtureEvent } from '../../model/fixture';
import type { InputFiles } from '../../model/schema';
import { printCard, type Card, type Markup } from './markup';
import type { Reading } from './reading';
import { runsOf } from './runs';
import { textCard } from './text-card';
import { readableDuration, readableInstant } from './times';

export function hoverAt(reading: Reading, position: Position, markup: Markup): Hover | null {
  const [{ tree }, { source }] = [reading, reading.fixture];
  const node = findNodeAtOffset(tree, offsetAt(source.text, position));
  // Between values the pointer is on its way elsewhere.
  if (!node || node.children) return null;
  const [top, step, ...rest] = getNodePath(node);
  const event = top === 'events' && typeof step === 'number' ? eventsIn(reading.fixture)[step] : undefined;
  let card: Card | undefined;
  if (event) card = eventCard(reading, event, rest, node);
  else if (top === 'metadata') card = metadataCard(reading, step, rest);
  return card ? { contents: printCard(card, markup), range: reading.rangeOf(node) } : null;
}

function offsetAt(text: string, { line, character }: Position): number {
  const lineEnd = /\r\n?|\n/g;
  for (let passed = 0; passed < line; passed++) if (!lineEnd.test(text)) return text.length;
  return lineEnd.lastIndex + character;
}

function metadataCard({ fixture }: Reading, key: unknown, [name, part]: JSONPath): Card | undefined {
  const { files, duration, timeout_ms, clock_start_unix } = fixture.metadata;
  const {
    args,
    runErrors: [runError],
  } = firstStep(fixture);
  switch (key) {
    case 'args':
      return { ...decoded('', commandLine(args)), title: 'Command' };
    case 'duration':
      return typeof duration === 'number'
        ? { title: `Ran for ${readableDuration(duration / 1e6)}` }
        : undefined;
    case 'timeout_ms':
      return { title: `Times out after ${readableDuration(timeout_ms ?? 0)}` };
    case 'clock_start_unix': {
      const instant = readableInstant(clock_start_unix ?? 0);
      return instant ? { title: `The clock starts at ${instant}` } : undefined;
    }
    case 'run_error':
      return runError?.text ? decoded('Error', runError.text) : undefined;
    case 'files': {
      const file = name === undefined ? undefined : files?.[name];
      if (!file || file.from !== undefined) return undefined;
      return shapeCard('Input', String(name), file, part) ?? decoded('Input file', contentOfFile(file));
    }
    default:
      return undefined;
  }
}

function eventCard(reading: Reading, event: FixtureEvent, path: JSONPath, node: Node): Card | undefined {
  if (path[0] === 'time_ms') {
    const before = eventsIn(reading.fixture)[event.index - 1];
    const gap = before ? event.timeMs - before.timeMs : 0;
    const since = gap > 0 ? `, ${readableDuration(gap)} after the event before` : '';
    return { title: `${readableDuration(event.timeMs)} into the run${since}` };
  }
  const shape = event.kind === 'file' && shapeCard('Output', event.data.path, event.data, path[1]);
  if (shape) return shape;
  switch (event.kind) {
    case 'stdout':
    case 'stderr':
    case 'stdin':
    case 'screen':
    case 'page':
    case 'file': {
      const passages = reading.passagesOf(event);
      return textCard(
        event.kind === 'file' ? 'Output file' : event.kind,
        passages.map((passage) => passage.runs),
        passages.findIndex((passage) => passage.node === node),
      );
    }
    default: {
      const text: unknown = node.value;
      const isValue = node.parent?.type === 'array' || node.parent?.children?.[1] === node;
      // A string with no escape reads well as it stands.
      return isValue && typeof text === 'string' && text.length + 2 < node.length
        ? decoded('Text', text)
        : undefined;
    }
  }
}

/** For a link or a folder, which has no text, and for a mode. */
function shapeCard(role: string, name: string, file: InputFiles[string], part: unknown): Card | undefined {
  const shape = shapeOf(file);
  if (part === 'mode' && shape.mode !== undefined) {
    const bits = shape.mode;
    const letters = Array.from('rwxrwxrwx', (letter, index) => (bits & (0o400 >> index) ? letter : '-'));
    return { title: `Mode ${printMode(bits)}: ${letters.join('')}` };
  }
  return isRegular(shape)
    ? undefined
    : { ...decoded('', describeFile(name, shape)), title: `${role} ${kindOf(shape)}` };
}

function decoded(title: string, text: string): Card {
  return textCard(title, runsOf([text]));
}
