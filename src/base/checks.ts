import { closest, distance } from 'fastest-levenshtein';
import * as v from 'valibot';
import { MAX_TIMEOUT_MS } from './limits';
import { compilePattern } from './patterns';
import { remember } from './remember';

/* Each message below completes a sentence that starts with the value's path. No schema transforms its input. */

export const text = v.pipe(
  v.string('must be a string. Put it in double quotes.'),
  v.check((value) => value.isWellFormed(), 'holds half of a surrogate pair. Complete or remove it.'),
);

/** Text that the system takes as a C string. */
export const argument = v.pipe(
  text,
  v.check(
    (value) => !value.includes('\0'),
    'holds a NUL character, which no program can be given. Remove it.',
  ),
);

export const name = v.pipe(argument, v.nonEmpty('is empty. Fill it in or remove it.'));

export const base64 = v.pipe(
  text,
  v.check(
    (value) => Buffer.from(value, 'base64').toString('base64') === value,
    'is not valid base64. Use the standard alphabet, with padding.',
  ),
);

export const flag = v.boolean('must be true or false. Write it without quotes.');

export const number = v.number('must be a number. Write it without quotes.');

export const integer = v.pipe(number, v.integer('must be a whole number. Remove the fraction.'));

export const milliseconds = v.pipe(
  integer,
  v.minValue(1, 'must be at least 1. Give a time in milliseconds.'),
  v.maxValue(MAX_TIMEOUT_MS, `must be at most ${MAX_TIMEOUT_MS}. Give a time in milliseconds.`),
);

export const pattern = v.pipe(
  text,
  v.nonEmpty('is empty, so it matches everywhere. Write a regular expression.'),
  v.check(
    (value) => patternFault(value) === undefined,
    (issue) => `is not a JavaScript regular expression (${patternFault(issue.input) ?? ''}). Correct it.`,
  ),
);

export const command = v.pipe(
  v.array(
    argument,
    'must be an array of strings, such as ["git", "status"]. Give each argument its own string.',
  ),
  v.check((args) => Boolean(args[0]), 'names no program. Put the program first.'),
);

export const variableName = v.pipe(name, v.regex(/^[^=]*$/, 'is no variable name. Remove the "=".'));

export function list<T extends v.GenericSchema>(item: T) {
  return v.array(item, 'must be an array. Put it in square brackets.');
}

export function oneOf<const T extends readonly string[]>(choices: T) {
  return v.picklist(choices, `must be one of ${choices.map((choice) => `"${choice}"`).join(', ')}.`);
}

const notArray = v.custom<Record<string, unknown>>(
  isRecord,
  'must be an object. Put its keys in curly braces.',
);

export function map<T extends v.GenericSchema>(key: v.GenericSchema<string>, value: T) {
  // `v.record` passes over these keys, and they are fair names for a file or a variable.
  const checkSkippedKeys = v.rawCheck<Record<string, unknown>>(({ dataset, addIssue }) => {
    if (!dataset.typed) return;
    const input = dataset.value;
    for (const name of ['__proto__', 'prototype', 'constructor']) {
      if (!Object.hasOwn(input, name)) continue;
      const step = { type: 'object', origin: 'value', input, key: name, value: input[name] } as const;
      const { issues = [] } = v.safeParse(value, input[name], { abortPipeEarly: true });
      for (const { message, path = [] } of issues) addIssue({ message, path: [step, ...path] });
    }
  });
  return v.pipe(notArray, checkSkippedKeys, v.record(key, value));
}

/** An object that may hold keys besides `entries`. */
export function open<const T extends v.ObjectEntries>(entries: T) {
  return v.pipe(
    notArray,
    v.object(entries, 'is missing. Add it.') as v.GenericSchema<Record<string, unknown>, Fields<T>>,
  );
}

export function closed<const T extends v.ObjectEntries>(entries: T) {
  const describe = (issue: v.StrictObjectIssue) =>
    issue.expected === 'never'
      ? `is not a known key. Did you mean "${closest(String(issue.input), Object.keys(entries))}"?`
      : 'is missing. Add it.';
  return v.pipe(
    notArray,
    v.strictObject(entries, describe) as v.GenericSchema<Record<string, unknown>, Fields<T>>,
  );
}

const keysBySchema = new WeakMap<object, string[]>();

/** The keys that the schema of an object names; for a `map`, those of its values. */
export function keysOf(schema: object): string[] {
  const { entries, pipe = [], value } = schema as { entries?: object; pipe?: object[]; value?: object };
  return remember(keysBySchema, schema, () =>
    entries ? Object.keys(entries) : (value ? [value] : pipe).flatMap(keysOf),
  );
}

type Fields<T extends v.ObjectEntries> = v.InferOutput<v.ObjectSchema<T, undefined>>;

export function isRecord(value: unknown): value is Record<string, unknown> {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

/** The known key that `key` is probably a misspelling of. */
export function likelyMeant(key: string, known: readonly string[]): string | undefined {
  const nearest = closest(key.toLowerCase(), known);
  return distance(key.toLowerCase(), nearest) <= (key.length > 5 ? 2 : 1) ? nearest : undefined;
}

function patternFault(source: string): string | undefined {
  try {
    compilePattern(source, '');
    return undefined;
  } catch (error) {
    return String(error).split(': ').at(-1)?.toLowerCase();
  }
}
