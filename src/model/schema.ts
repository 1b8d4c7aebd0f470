import * as v from 'valibot';
import * as is from '../base/checks';
import { trafficData } from '../peers/protocols';
import { clockMode } from './clock';
import { leavesFolder } from './file-names';
import { browser, desktop, flowData } from './flow-schema';
import { mask } from './mask-schema';
import { platforms } from './platforms';
import { signalName } from './signals';
import { keys, terminal, terminalData } from './terminal-schema';

/** The newest format, which the recorder writes. */
export const FORMAT = 2;

/** A fixture keeps the meaning of the format that it was stored in. */
export function formatOf({ format = 1 }: Pick<Metadata, 'format'>): number {
  return format;
}

const innerPath = v.pipe(
  is.name,
  v.check((path) => !leavesFolder(path), 'leaves the scratch folder. Use a relative path without "..".'),
  v.check(
    (path) => !/(^|\/)\$\{retake\./.test(path),
    'is already relative to the scratch folder. Remove the placeholder.',
  ),
);

const signal = v.pipe(
  is.text,
  v.check(
    (value) => signalName(value) !== undefined,
    'is not a signal. Use "interrupt", "terminated" or a name such as "SIGHUP".',
  ),
);

/** Go writes an empty slice or map as null. */
const content = {
  lines: v.nullish(is.list(is.text)),
  text: v.optional(is.text),
  base64: v.optional(is.base64),
};
/** The ways to spell a text. */
export const TEXT_KEYS = Object.keys(content);

const NO_MODE = 'must be permission bits. Write them as an octal string, such as "755".';

const fileEntries = {
  ...content,
  link: v.optional(is.name),
  folder: v.optional(v.literal(true, 'must be true. For a file, remove it.')),
  mode: v.optional(
    v.union(
      [
        v.pipe(v.string(), v.regex(/^[0-7]{3,4}$/, NO_MODE)),
        v.pipe(v.number(), v.integer(NO_MODE), v.minValue(0, NO_MODE), v.maxValue(0o777, NO_MODE)),
      ],
      NO_MODE,
    ),
  ),
};

function exactlyOne<T extends object>(choices: readonly string[], remedy: string) {
  const quoted = choices.map((key) => `"${key}"`);
  return v.check<T, string>(
    (data) => choices.filter((key) => key in data).length === 1,
    `must have exactly one of ${quoted.slice(0, -1).join(', ')} and ${quoted.at(-1) ?? ''}. ${remedy}`,
  );
}

function noModeOnLink<T extends object>() {
  return v.check<T, string>(
    (file) => !('link' in file && 'mode' in file),
    'is a link, which has no "mode". Remove that.',
  );
}

const inputFile = v.pipe(
  is.closed({ ...fileEntries, from: v.optional(is.name) }),
  exactlyOne([...TEXT_KEYS, 'from', 'link', 'folder'], 'Choose one.'),
  noModeOnLink(),
);

export const files = is.map(innerPath, inputFile);
export const setup = is.list(is.command);
export const environment = is.map(is.variableName, is.argument);
export const masks = is.list(mask);

export const metadataEntries = {
  args: is.command,
  env: v.nullish(environment),
  version: v.optional(is.text),
  run_error: v.nullish(is.text),
  duration: v.nullish(is.number),
  clock_start_unix: v.optional(is.integer),
  clock: clockMode,
  format: v.optional(v.picklist([1, FORMAT], `must be 1 or ${FORMAT}. Correct or remove it.`)),
  description: v.optional(is.text),
  skip: v.optional(
    v.pipe(
      v.string('must be a reason in double quotes.'),
      v.nonEmpty('is empty. Give a reason, or remove it.'),
    ),
  ),
  platforms,
  proxy: v.optional(is.flag),
  paced: v.optional(is.flag),
  locked: v.optional(is.flag),
  timeout_ms: v.optional(is.milliseconds),
  masks: v.optional(masks),
  ignore: v.optional(is.list(is.name)),
  files: v.optional(files),
  copied: v.optional(is.map(innerPath, innerPath)),
  setup: v.optional(setup),
  expect: v.optional(
    is.closed({ absent: v.optional(is.list(is.pattern)), once: v.optional(is.list(is.pattern)) }),
  ),
  stdin_closed: v.optional(is.flag),
  outputs: v.optional(is.list(innerPath)),
  terminal: v.optional(terminal),
  browser: v.optional(browser),
  desktop: v.optional(desktop),
};

const envelope = is.open({ time_ms: v.optional(is.number), kind: is.name, data: v.optional(v.unknown()) });

export const fixtureSchema = is.open({
  metadata: is.open(metadataEntries),
  events: v.nullish(is.list(envelope)),
});

const stream = v.pipe(is.open(content), exactlyOne(TEXT_KEYS, 'Put the text in "lines".'));

/** The `data` of each kind of event that this build reads. */
export const eventData = {
  stdout: stream,
  stderr: stream,
  file: v.pipe(
    is.open({ path: innerPath, ...fileEntries }),
    exactlyOne([...TEXT_KEYS, 'link', 'folder'], 'Put the text in "lines".'),
    noModeOnLink(),
  ),
  stdin: v.pipe(
    is.open({ ...content, keys: v.optional(keys), ahead: v.optional(is.flag) }),
    exactlyOne(['text', 'lines', 'keys', 'base64'], 'Put the input in "text".'),
  ),
  signal: is.open({ signal }),
  run: is.open({ args: is.command, env: v.nullish(environment), stdin_closed: v.optional(is.flag) }),
  ...terminalData,
  ...flowData,
  ...trafficData,
  exit: is.open({ run_error: v.nullish(is.text), code: v.optional(is.integer), signal: v.optional(signal) }),
};

/** Without the keys that belong to the first step. */
export type Metadata = Omit<
  v.InferOutput<typeof fixtureSchema>['metadata'],
  'args' | 'env' | 'stdin_closed' | 'run_error'
>;
export type InputFiles = v.InferOutput<typeof files>;
export type { Mask } from './mask-schema';
export type KnownKind = keyof typeof eventData;
export type EventData<Kind extends KnownKind> = v.InferOutput<(typeof eventData)[Kind]>;
