import type { Span } from '../base/source';
import { isRegular, recordedShapes, type FileShape } from './file-shapes';
import { eventsOf, firstStep, storedText, type EventOf, type FixtureEvent, type OneStep } from './fixture';
import { keySequence } from './keys';
import { contentOf } from './message';
import type { EventData } from './schema';
import { screenshotsOf, type Screenshot } from './screenshots';
import { screensOf } from './terminal';

export type Stream = 'stdout' | 'stderr';

/** One text or picture of a run, compared and blessed as a whole. */
export type Channel = Stream | 'run_error' | `file ${string}` | `${ViewKind} ${number}`;

/** The kinds of event that each hold all that is in sight at one moment. */
type ViewKind = 'screen' | 'page' | 'screenshot';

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
  /** Of a browser flow, likewise. */
  pages?: string[];
  /** Of a desktop flow, likewise. */
  screenshots?: Screenshot[];
}

/** The files that a program left. */
export type Written = Pick<Output, 'files' | 'shapes' | 'modeBits'>;

export type TextEvent =
  EventOf<Stream | 'file'> | (EventOf<'screen' | 'page'> & { data: { base64?: undefined } });

/** A part of a channel, and the place in the source that stores it. */
export interface Piece {
  event?: TextEvent;
  span: Span;
  text: string;
}

export const STREAMS: readonly Stream[] = ['stdout', 'stderr'];

/** The kinds of event that can hold text. */
export const TEXT_KINDS: readonly string[] = [...STREAMS, 'file', 'screen', 'page'];

export function fileChannel(path: string): Channel {
  return `file ${path}`;
}

/** `index` counts from 0, and the name from 1. */
export function screenChannel(index: number): Channel {
  return `screen ${index + 1}`;
}

export function pageChannel(index: number): Channel {
  return `page ${index + 1}`;
}

export function screenshotChannel(index: number): Channel {
  return `screenshot ${index + 1}`;
}

export function isScreenChannel(channel: Channel): channel is `screen ${number}` {
  return channel.startsWith('screen ');
}

/** Undefined for a stream, a file or the error. */
export function viewOf(channel: Channel): { kind: ViewKind; index: number } | undefined {
  const [, kind, number] = /^(screen|page|screenshot) (\d+)$/.exec(channel) ?? [];
  return kind === undefined ? undefined : { kind: kind as ViewKind, index: Number(number) - 1 };
}

/** The event of a screenshot's channel. None for any other. */
export function eventsOfScreenshot(fixture: OneStep, channel: Channel): EventOf<'screenshot'>[] {
  return eventsOf(fixture, 'screenshot').filter((_, index) => screenshotChannel(index) === channel);
}

/** Every channel of text of a fixture but `run_error`. */
export function channelsOf(fixture: OneStep): Channel[] {
  return [
    ...STREAMS,
    ...textFilesOf(fixture).map(({ data }) => fileChannel(data.path)),
    ...screensOf(fixture).map((_, index) => screenChannel(index)),
    ...eventsOf(fixture, 'page').map((_, index) => pageChannel(index)),
  ];
}

/** The `file` events that hold text, which links and folders do not. */
export function textFilesOf(fixture: OneStep): EventOf<'file'>[] {
  return eventsOf(fixture, 'file').filter(({ data }) => isRegular(data));
}

export function textsIn({ stdout, stderr, files, screens = [], pages = [] }: Output): string[] {
  return [stdout, stderr, ...files.values(), ...screens, ...pages];
}

/** `output` with each of its texts replaced. */
export function mapOutput(output: Output, map: (channel: Channel, text: string) => string): Output {
  return {
    ...output,
    stdout: map('stdout', output.stdout),
    stderr: map('stderr', output.stderr),
    files: new Map(Array.from(output.files, ([path, text]) => [path, map(fileChannel(path), text)])),
    ...(output.screens && { screens: output.screens.map((text, index) => map(screenChannel(index), text)) }),
    ...(output.pages && { pages: output.pages.map((text, index) => map(pageChannel(index), text)) }),
  };
}

export function eventsOfChannel(fixture: OneStep, channel: Channel): TextEvent[] {
  if (channel === 'stdout' || channel === 'stderr') return eventsOf(fixture, channel);
  const view = viewOf(channel);
  if (view)
    return view.kind === 'screenshot' ? [] : eventsOf(fixture, view.kind).slice(view.index, view.index + 1);
  return textFilesOf(fixture).filter((event) => fileChannel(event.data.path) === channel);
}

export function holdsText(event: FixtureEvent): event is TextEvent {
  return event.kind === 'file' ? isRegular(event.data) : TEXT_KINDS.includes(event.kind);
}

/** None for an event with no text. */
export function piecesIn(event: TextEvent): Piece[] {
  if (!event.stored?.text && !event.stored?.encoded) return [];
  const { text, starts, offsets, lengths } = event.stored;
  return offsets.map((offset, index) => ({
    event,
    span: { offset, length: lengths[index] ?? 0 },
    text: text.slice(starts[index], starts[index + 1]),
  }));
}

export function piecesOf(fixture: OneStep, channel: Channel): Piece[] {
  if (channel === 'run_error') return firstStep(fixture).runErrors.slice(0, 1);
  return eventsOfChannel(fixture, channel).flatMap(piecesIn);
}

export function recordedText(fixture: OneStep, channel: Channel): string {
  if (channel === 'run_error') return firstStep(fixture).runErrors[0]?.text ?? '';
  return eventsOfChannel(fixture, channel).map(storedText).join('');
}

export function recordedOutput(fixture: OneStep): Output {
  const shapes = recordedShapes(fixture);
  return {
    stdout: recordedText(fixture, 'stdout'),
    stderr: recordedText(fixture, 'stderr'),
    files: new Map(textFilesOf(fixture).map((event) => [event.data.path, storedText(event)])),
    ...([...shapes.values()].some((shape) => !isRegular(shape) || shape.mode !== undefined) && { shapes }),
    ...(fixture.metadata.terminal && { screens: screensOf(fixture).map(storedText) }),
    ...(fixture.metadata.browser && { pages: eventsOf(fixture, 'page').map(storedText) }),
    ...(fixture.metadata.desktop && { screenshots: screenshotsOf(fixture) }),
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
  return contentOf({ text, lines: lines ?? undefined, base64 });
}

export type Printed = Omit<Output, keyof Written>;
