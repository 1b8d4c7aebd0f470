import * as v from 'valibot';
import * as is from '../../base/checks';
import { dottedPath } from '../../json/validate';
import { clockMode } from '../../model/clock';
import { environment, eventData, files, metadataEntries } from '../../model/schema';
import { DEFAULT_SIZE } from '../../model/terminal';
import { extent } from '../../model/terminal-schema';
import type { Reply } from '../../engine/replies/reply';
import type { LaunchOptions, RecordingOptions, SaveOptions, WaitOptions } from './types';

const timeoutMs = v.optional(is.milliseconds);

export const recordingEntries = {
  args: is.command,
  cwd: v.optional(is.name),
  env: v.optional(environment),
  files: v.optional(files),
  outputs: metadataEntries.outputs,
  // Each is checked where it is set.
  replies: v.optional(is.map(is.name, v.unknown() as v.GenericSchema<unknown, Reply>)),
  proxy: v.optional(is.flag),
  clock: clockMode,
  masks: metadataEntries.masks,
  build: v.optional(is.flag),
  signal: v.optional(v.instance(AbortSignal, 'must be an AbortSignal.')),
};

export type CheckedOptions = v.InferOutput<v.ObjectSchema<typeof recordingEntries, undefined>>;

const launchOptions = is.closed({
  ...recordingEntries,
  terminal: v.optional(
    is.closed({ cols: v.optional(extent), rows: v.optional(extent), styles: v.optional(is.flag) }),
  ),
  timeoutMs,
});

const saveOptions = is.closed({
  allowEmpty: v.optional(is.flag),
  onWarning: v.optional(v.function('must be a function.')),
});

/** With each short form spelt out. */
export function readLaunchOptions(given: LaunchOptions) {
  if (!is.isRecord(given)) throw new Error('launch: give it an object, such as { args: ["git", "status"] }.');
  const { terminal } = given as LaunchOptions;
  const options = checked('launch', launchOptions, {
    ...withWholeFiles(given),
    terminal: terminal === true ? {} : terminal === false ? undefined : terminal,
  });
  const { cols = DEFAULT_SIZE.cols, rows = DEFAULT_SIZE.rows, styles } = options.terminal ?? {};
  return { ...options, terminal: options.terminal && { cols, rows, styles } };
}

/** A file that is given as a text becomes an entry of a fixture's `files`. */
export function withWholeFiles(given: RecordingOptions): object {
  if (!is.isRecord(given.files)) return given;
  const entries = Object.entries(given.files).map(
    ([name, file]) => [name, typeof file === 'string' ? { text: file } : file] as const,
  );
  return { ...given, files: Object.fromEntries(entries) };
}

export function readSaveCall(file: unknown, given: SaveOptions = {}): SaveOptions {
  if (typeof file !== 'string' || file === '')
    throw new Error('save: give it a path, such as "list.session.json".');
  return checked('save', saveOptions, given);
}

export function readScreenOptions(given: unknown = {}) {
  return checked('screen', is.closed({ safe: v.optional(is.flag) }), given);
}

export function readWaitOptions(call: string, given: WaitOptions = {}): WaitOptions {
  return checked(call, is.closed({ timeoutMs }), given);
}

export function readSize(given: unknown) {
  return checked('resize', is.closed({ cols: extent, rows: extent }), given);
}

export function readSignal(signal: unknown): string {
  return checked('signal', eventData.signal, { signal }).signal;
}

export function checked<T>(
  call: string,
  schema: v.GenericSchema<Record<string, unknown>, T>,
  given: unknown,
): T {
  const [issue] = v.safeParse(schema, given, { abortEarly: true }).issues ?? [];
  if (!issue) return given as T;
  const path = dottedPath((issue.path ?? []).map(({ key }) => key as string | number));
  throw new Error(`${call}: ${path ? `"${path}"` : 'its argument'} ${issue.message}`);
}
