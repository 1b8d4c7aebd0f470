import { stripVTControlCharacters } from 'node:util';
import { gunzipSync } from 'node:zlib';
import { decodeBytes, encodeBytes } from '../base/bytes';
import { excerpt } from '../base/display';
import { MAX_FILE_BYTES } from '../base/limits';
import { splitLines } from '../base/lines';
import { compilePattern } from '../base/patterns';
import { placeOf, type Span } from '../base/source';
import { Numeral, toValue, type Value } from '../base/values';
import { contentOfFile, inputOf, recordedOutput, recordedText } from '../model/channels';
import {
  eachStep,
  eventsIn,
  eventsOf,
  firstStep,
  hasOneStep,
  storedText,
  type Fixture,
  type OneStep,
  type Spans,
} from '../model/fixture';
import { dataOf, withoutText } from '../model/inputs';
import { screensOf, terminalWidths } from '../model/terminal';
import { trafficOf } from '../model/traffic';
import { Redactor, type SecretValues } from './redactor';
import { revealedSecrets } from './revealed';
import { findCredentials } from './well-known';
import { findWrapped } from './wrapped';

export interface Guard {
  /** The real values of the config's secrets, by name. */
  secrets: SecretValues;
  /** Patterns for credentials that may be stored. */
  allowed: readonly string[];
}

interface Text {
  text: string;
  lineAt: (offset: number) => string;
}

/** Blanks and the sides of a box. */
const MARGINS = /^[\s|│┃║]+|[\s|│┃║]+$/g;
const GZIP_START = decodeBytes(Buffer.from([0x1f, 0x8b]));
/** A shorter value may come about by chance where two lines meet. */
export const SHORTEST_BROKEN = 8;

/** Why `fixture` may not be written in place of `old`: it newly holds a credential. It names the line, never the value. */
export function findLeak(fixture: Fixture, old: Fixture | undefined, guard: Guard): string | undefined {
  const texts = textsOf(fixture);
  let oldTexts: string[] | undefined;
  const textsBefore = () =>
    (oldTexts ??= old ? [old.source.text, ...textsOf(old).map(({ text }) => text)] : []);

  const linesOf = (all: string[]) => all.flatMap(splitLines);
  const revealed = old?.source.text.includes('${secret.')
    ? revealedSecrets(linesOf(textsBefore()), linesOf(texts.map(({ text }) => text)))
    : [];
  for (const [name, value] of [...guard.secrets, ...revealed]) {
    const redactor = new Redactor(new Map([[name, value]]));
    const offsetIn = (text: string) => redactor.find(text)[0]?.from;
    const holder = texts.find(({ text }) => offsetIn(text) !== undefined);
    if (!holder || textsBefore().some((text) => offsetIn(text) !== undefined)) continue;
    return `${holder.lineAt(offsetIn(holder.text) ?? 0)} holds the value of the secret ${name}. Keep it out of that text.`;
  }

  const brokenIn = (each: Fixture) =>
    eachStep(each)
      .map((step) => findBrokenSecret(step, guard))
      .find(Boolean);
  const broken = brokenIn(fixture);
  if (broken && !(old && brokenIn(old))) return broken;

  const allowed = guard.allowed.map((pattern) => compilePattern(pattern, ''));
  let known: Set<string> | undefined;
  for (const { text, lineAt } of [...texts, ...eachStep(fixture).flatMap(wrappedCredentials)]) {
    for (const { kind, value, offset } of findCredentials(text)) {
      known ??= new Set([
        ...textsBefore().flatMap((each) => findCredentials(each).map((found) => found.value)),
        ...(old ? eachStep(old).flatMap(wrappedCredentials) : []).map((each) => each.text),
      ]);
      if (known.has(value) || allowed.some((pattern) => pattern.test(value))) continue;
      return `${lineAt(offset)} holds a credential (${kind}). If it comes from a variable, list that under "secrets" in retake.jsonc; if it is made up, add a pattern for it to "allowCredentials".`;
    }
  }
  return undefined;
}

function wrappedCredentials(fixture: OneStep): Text[] {
  return screensOf(fixture).flatMap((event, index) => {
    const screen = stripVTControlCharacters(storedText(event));
    return findWrapped(screen, terminalWidths(fixture)).map(({ value, parts }) => ({
      text: value,
      lineAt: () => `line ${screen.slice(0, parts[0]?.from).split('\n').length} of screen ${index + 1}`,
    }));
  });
}

/** A program that lays out its own lines may break a value across them, where no placeholder can stand for it. */
function findBrokenSecret(fixture: OneStep, { secrets }: Guard): string | undefined {
  if (secrets.size === 0) return undefined;
  const redactor = new Redactor(new Map([...secrets].filter(([, value]) => value.length >= SHORTEST_BROKEN)));
  for (const [index, screen] of screensOf(fixture).entries()) {
    const lines = stripVTControlCharacters(storedText(screen)).split('\n');
    const joined = lines.map((line) => line.replace(MARGINS, '')).join('');
    const [found] = redactor.find(joined);
    if (found)
      return `screen ${index + 1} holds the value of the secret ${found.item.name}, broken across lines. Record on a wider terminal, or keep it off the screen.`;
  }
  return undefined;
}

/** What a gzip text holds. No placeholder can stand in there, so a secret in it can only be refused. */
function unpacked({ text, lineAt }: Text): Text[] {
  if (!text.startsWith(GZIP_START)) return [];
  try {
    const content = gunzipSync(encodeBytes(text), { maxOutputLength: MAX_FILE_BYTES });
    return [{ text: decodeBytes(content), lineAt: () => `the compressed data at ${lineAt(0)}` }];
  } catch {
    return [];
  }
}

/** Decoded and joined, since the JSON can split or encode a value. */
function textsOf(fixture: Fixture): Text[] {
  const inputs = Object.entries(fixture.metadata.files ?? {});
  return [
    ...eachStep(fixture).flatMap((step, index) =>
      textsOfStep(step, hasOneStep(fixture) ? '' : ` of step ${index + 1}`),
    ),
    ...inputs.map(([path, file]) => named(`the file "${excerpt(path)}"`, contentOfFile(file))),
    ...trafficOf(fixture).flatMap(({ data }) =>
      data.base64 ? named('a binary message', contentOfFile(data)) : [],
    ),
    ...otherValues(fixture),
  ].flatMap((each) => [each, ...unpacked(each)]);
}

function textsOfStep(fixture: OneStep, ofStep: string): Text[] {
  const { stdout, stderr, files, screens = [], pages = [] } = recordedOutput(fixture);
  const { script, args } = firstStep(fixture);
  const texts: [where: string, text: string][] = [
    ['stdout', stdout],
    ['stderr', stderr],
    ...screens.map((screen, index): [string, string] => [
      `screen ${index + 1}`,
      stripVTControlCharacters(screen),
    ]),
    ...pages.map((page, index): [string, string] => [`page ${index + 1}`, page]),
    ...eventsOf(fixture, 'action').flatMap(({ data: { files: uploads = [] } }) =>
      uploads.flatMap((file): [string, string][] =>
        typeof file === 'string' ? [] : [[`the upload "${excerpt(file.name)}"`, contentOfFile(file)]],
      ),
    ),
    ['stdin', eventsOf(fixture, 'stdin').map(inputOf).join('')],
    ['run_error', recordedText(fixture, 'run_error')],
    ['the command', script ?? args.join(' ')],
    ...Array.from(files, ([path, text]): [string, string] => [`the output file "${excerpt(path)}"`, text]),
  ];
  return texts.flatMap(([where, text]) => (text === '' ? [] : named(where + ofStep, text)));
}

function named(where: string, text: string): Text {
  return { text, lineAt: (offset) => `line ${text.slice(0, offset).split('\n').length} of ${where}` };
}

/** The fixture's remaining strings, and the numbers in its payloads. */
function otherValues(fixture: Fixture): Text[] {
  const texts: Text[] = [];
  const lineOf = (text: string, { offset, length }: Span) => {
    const within = fixture.source.text.slice(offset, offset + length).indexOf(text);
    const { line } = placeOf(fixture.source, { offset: offset + Math.max(within, 0), length: 0 }).range.start;
    return `line ${line + 1} of the fixture`;
  };
  const visit = (value: Value, spans: Spans | undefined, near: Span, inPayload: boolean): void => {
    const span = spans?.value ?? near;
    const add = (text: string) => texts.push({ text, lineAt: () => lineOf(text, span) });
    if (typeof value === 'string') add(value);
    else if (value instanceof Numeral && inPayload) add(value.spelling);
    for (const [key, item] of value instanceof Map || Array.isArray(value) ? value.entries() : []) {
      if (typeof key === 'string') add(key);
      visit(
        item,
        spans?.parts?.get(key),
        span,
        inPayload || ['payload', 'json', 'sse'].includes(String(key)),
      );
    }
  };
  const { metadata, metadataSpans, steps } = fixture;
  const files = Object.entries(metadata.files ?? {}).map(
    ([name, file]) => [name, withoutText(file)] as const,
  );
  const [env, errors] = [steps.map((step) => step.env ?? {}), steps.flatMap(({ runErrors }) => runErrors)];
  visit(
    toValue({ ...metadata, files: new Map(files), env, run_error: errors.map(({ text }) => text) }),
    metadataSpans,
    metadataSpans.value,
    false,
  );
  for (const event of eventsIn(fixture))
    visit(
      event.stored || event.kind === 'stdin'
        ? withoutText(event.data as object)
        : (event.exact ?? dataOf(event)),
      event.spans,
      event.span,
      false,
    );
  return texts;
}
