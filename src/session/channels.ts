import { findNodeAtLocation } from 'jsonc-parser';
import type { Node } from 'jsonc-parser';
import { decodeBytes, unfinishedTailLength } from './bytes';
import { isRegular, recordedShapes } from './file-shapes';
import type { FileShape } from './file-shapes';
import { eventsOf } from './fixture';
import type { EventOf, Fixture } from './fixture';
import { keySequence } from './keys';
import type { EventData } from './schema';
import { screensOf, screenText } from './terminal';

export type Stream = 'stdout' | 'stderr';

/** One text of a run, compared and blessed as a whole. */
export type Channel = Stream | 'run_error' | `file ${string}` | `screen ${number}`;

/** What a run printed and wrote. */
export interface Output {
  stdout: string;
  stderr: string;
  /** The text of each regular file. */
  files: Map<string, string>;
  /** Of those files, and of links and folders. Without it there are only files, whose modes are unknown. */
  shapes?: Map<string, FileShape>;
  /** The bits of a mode that the run's file system keeps, if not all. */
  modeBits?: number;
  /** Of a terminal session. A replay that was stopped has only those that it came to. */
  screens?: string[];
}

export type TextEvent = EventOf<Stream | 'file'> | (EventOf<'screen'> & { data: { base64?: undefined } });

/** One JSON string of a fixture, and the part of a channel that it stores. */
export interface Piece {
  event: TextEvent | undefined;
  node: Node;
  text: string;
  /** `text` starts with a character whose first bytes are stored in the piece before. */
  continues?: boolean;
}

export const STREAMS: readonly Stream[] = ['stdout', 'stderr'];

export function fileChannel(path: string): Channel {
  return `file ${path}`;
}

/** `index` counts from 0, and the name from 1. */
export function screenChannel(index: number): Channel {
  return `screen ${index + 1}`;
}

export function isScreenChannel(channel: Channel): channel is `screen ${number}` {
  return channel.startsWith('screen ');
}

/** Every channel of a fixture but `run_error`. */
export function channelsOf(fixture: Fixture): Channel[] {
  return [
    ...STREAMS,
    ...textFilesOf(fixture).map(({ data }) => fileChannel(data.path)),
    ...screensOf(fixture).map((_, index) => screenChannel(index)),
  ];
}

/** The `file` events that hold text, which links and folders do not. */
export function textFilesOf(fixture: Fixture): EventOf<'file'>[] {
  return eventsOf(fixture, 'file').filter(({ data }) => isRegular(data));
}

export function textsIn({ stdout, stderr, files, screens = [] }: Output): string[] {
  return [stdout, stderr, ...files.values(), ...screens];
}

/** `output` with each of its texts replaced. */
export function mapOutput(output: Output, map: (channel: Channel, text: string) => string): Output {
  return {
    ...output,
    stdout: map('stdout', output.stdout),
    stderr: map('stderr', output.stderr),
    files: new Map(Array.from(output.files, ([path, text]) => [path, map(fileChannel(path), text)])),
    ...(output.screens && { screens: output.screens.map((text, index) => map(screenChannel(index), text)) }),
  };
}

export function splitLines(text: string): string[] {
  const lines: string[] = [];
  for (let start = 0; start < text.length;) {
    const end = text.indexOf('\n', start) + 1 || text.length;
    lines.push(text.slice(start, end));
    start = end;
  }
  return lines;
}

export function withoutNewline(line: string): string {
  return line.endsWith('\n') ? line.slice(0, -1) : line;
}

export function eventsOfChannel(fixture: Fixture, channel: Channel): TextEvent[] {
  if (channel === 'stdout' || channel === 'stderr') return eventsOf(fixture, channel);
  if (isScreenChannel(channel)) {
    const number = Number(channel.slice('screen '.length));
    return eventsOf(fixture, 'screen').slice(number - 1, number);
  }
  return textFilesOf(fixture).filter((event) => fileChannel(event.data.path) === channel);
}

/** The `lines`, `text` or `base64` value of an event. */
export function contentNode(fixture: Fixture, event: TextEvent): Node {
  const key = contentKey(event);
  const node = findNodeAtLocation(fixture.tree, ['events', event.index, 'data', key]);
  if (!node) throw new Error(`event ${event.index} passed validation without its "${key}"`);
  return node;
}

export function contentKey(event: TextEvent): 'lines' | 'text' | 'base64' {
  if (base64Of(event) !== undefined) return 'base64';
  return 'text' in event.data ? 'text' : 'lines';
}

function base64Of(event: TextEvent | undefined): string | undefined {
  return event?.kind === 'screen' ? undefined : event?.data.base64;
}

/** Every copy of `run_error`, the one that is compared first. */
export function runErrorNodes(fixture: Fixture): Node[] {
  const holders = [
    ['metadata'],
    ...eventsOf(fixture, 'exit').map((event) => ['events', event.index, 'data']),
  ];
  return holders
    .map((path) => findNodeAtLocation(fixture.tree, [...path, 'run_error']))
    .filter((node): node is Node => node?.type === 'string');
}

const piecesByFixture = new WeakMap<Fixture, Map<Channel, readonly Piece[]>>();

export function piecesOf(fixture: Fixture, channel: Channel): readonly Piece[] {
  const known = piecesByFixture.get(fixture) ?? new Map<Channel, readonly Piece[]>();
  const pieces = known.get(channel) ?? readPieces(fixture, channel);
  piecesByFixture.set(fixture, known.set(channel, pieces));
  return pieces;
}

function readPieces(fixture: Fixture, channel: Channel): Piece[] {
  if (channel === 'run_error') {
    const [node] = runErrorNodes(fixture);
    return node ? [{ event: undefined, node, text: node.value as string }] : [];
  }
  const events = eventsOfChannel(fixture, channel).filter(
    (event) => base64Of(event) ?? event.data.text ?? event.data.lines?.some(Boolean),
  );
  let carried = Buffer.alloc(0);
  return events.flatMap((event, index): Piece[] => {
    const node = contentNode(fixture, event);
    const base64 = base64Of(event);
    if (base64 === undefined) {
      return (node.children ?? [node]).map((line) => ({ event, node: line, text: line.value as string }));
    }
    const bytes = Buffer.concat([carried, Buffer.from(base64, 'base64')]);
    const tail = base64Of(events[index + 1]) === undefined ? 0 : unfinishedTailLength(bytes);
    const continues = carried.length > 0;
    carried = bytes.subarray(bytes.length - tail);
    return [{ event, node, text: decodeBytes(bytes.subarray(0, bytes.length - tail)), continues }];
  });
}

const textsByFixture = new WeakMap<Fixture, Map<Channel, string>>();

export function recordedText(fixture: Fixture, channel: Channel): string {
  const known = textsByFixture.get(fixture) ?? new Map<Channel, string>();
  const text = known.get(channel) ?? readText(fixture, channel);
  textsByFixture.set(fixture, known.set(channel, text));
  return text;
}

/** Pieces cost an object for each line, and only bytes need them: a character may span two events. */
function readText(fixture: Fixture, channel: Channel): string {
  const events = eventsOfChannel(fixture, channel);
  const isPlain = channel !== 'run_error' && events.every((event) => base64Of(event) === undefined);
  const texts = isPlain
    ? events.map(({ data }) => contentOfFile(data))
    : piecesOf(fixture, channel).map(({ text }) => text);
  return texts.join('');
}

export function recordedOutput(fixture: Fixture): Output {
  const paths = textFilesOf(fixture).map((event) => event.data.path);
  const shapes = recordedShapes(fixture);
  return {
    stdout: recordedText(fixture, 'stdout'),
    stderr: recordedText(fixture, 'stderr'),
    files: new Map(paths.map((path) => [path, recordedText(fixture, fileChannel(path))])),
    ...([...shapes.values()].some((shape) => !isRegular(shape) || shape.mode !== undefined) && { shapes }),
    ...(fixture.metadata.terminal && { screens: screensOf(fixture).map(screenText) }),
  };
}

/** What the event gives the program. Named keys are spelt as for a program that has set no terminal mode. */
export function inputOf({ data }: EventOf<'stdin'>): string {
  return typedText(data, false);
}

/** `encodeBytes` turns it into the bytes typed. */
export function typedText(data: EventData<'stdin'>, applicationCursor: boolean): string {
  if (data.keys) return data.keys.map((key) => keySequence(key, applicationCursor) ?? '').join('');
  return contentOfFile(data);
}

/** In whichever way it is spelt. Empty for a link, a folder, or a file that is copied `from` the project. */
export function contentOfFile({ text, lines, base64 }: EventData<'stdout'>): string {
  return base64 === undefined ? (text ?? lines?.join('') ?? '') : decodeBytes(Buffer.from(base64, 'base64'));
}

/** The offset at which each text starts when they are joined, and then the total length. */
export function offsetsOf(texts: readonly string[]): number[] {
  const offsets = [0];
  let offset = 0;
  for (const text of texts) offsets.push((offset += text.length));
  return offsets;
}
