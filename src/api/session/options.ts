import * as v from 'valibot';
import * as is from '../../base/checks';
import { dottedPath } from '../../json/validate';
import { clockMode } from '../../model/clock';
import { environment, eventData, files, metadataEntries } from '../../model/schema';
import { DEFAULT_SIZE } from '../../model/terminal';
import { extent } from '../../model/terminal-schema';
import type { LaunchOptions, WaitOptions } from './types';

const timeoutMs = v.optional(is.milliseconds);

const launchOptions = is.closed({
  args: is.command,
  cwd: v.optional(is.name),
  terminal: v.optional(
    is.closed({ cols: v.optional(extent), rows: v.optional(extent), styles: v.optional(is.flag) }),
  ),
  env: v.optional(environment),
  files: v.optional(files),
  outputs: metadataEntries.outputs,
  replies: v.optional(is.map(is.name, v.unknown())),
  proxy: v.optional(is.flag),
  clock: clockMode,
  masks: metadataEntries.masks,
  build: v.optional(is.flag),
  timeoutMs,
});

/** With each short form spelt out. */
export function readLaunchOptions(given: LaunchOptions) {
  if (!is.isRecord(given)) throw new Error('launch: give it an object, such as { args: ["git", "status"] }.');
  const { terminal, files } = given as LaunchOptions;
  const options = checked('launch', launchOptions, {
    ...given,
    terminal: terminal === true ? {} : terminal === false ? undefined : terminal,
    files: is.isRecord(files)
      ? Object.fromEntries(
          Object.entries(files).map(([name, file]) => [
            name,
            typeof file === 'string' ? { text: file } : file,
          ]),
        )
      : files,
  });
  const { cols = DEFAULT_SIZE.cols, rows = DEFAULT_SIZE.rows, styles } = options.terminal ?? {};
  return { ...options, terminal: options.terminal && { cols, rows, styles } };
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

function checked<T>(call: string, schema: v.GenericSchema<Record<string, unknown>, T>, given: unknown): T {
  const [issue] = v.safeParse(schema, given, { abortEarly: true }).issues ?? [];
  if (!issue) return given as T;
  const path = dottedPath((issue.path ?? []).map(({ key }) => key as string | number));
  throw new Error(`${call}: ${path ? `"${path}"` : 'its argument'} ${issue.message}`);
}
