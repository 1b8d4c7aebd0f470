import { stripVTControlCharacters } from 'node:util';
import { findNodeAtLocation } from 'jsonc-parser';
import type { Node } from 'jsonc-parser';
import {
  contentOfFile,
  inputOf,
  recordedOutput,
  recordedText,
  splitLines,
  STREAMS,
  textsIn,
} from '../session/channels';
import { findCredentials, spellingsOf } from '../session/credentials';
import { excerpt } from '../session/display';
import { eventsOf } from '../session/fixture';
import type { Fixture } from '../session/fixture';
import { rawText } from '../session/json';
import { placeOf } from '../session/source';
import { screensOf, screenText, terminalWidths } from '../session/terminal';
import { trafficOf } from '../session/traffic';
import { compilePattern } from '../session/validate';
import { hideInHunk, lineHider } from './locate';
import type { Result } from './result';
import { credentialsIn, findWrapped, hideWrapped, secretsIn } from './wrapped';
import type { Finder } from './wrapped';

export interface Guard {
  /** The real values of the config's secrets, by name. */
  secrets: ReadonlyMap<string, string>;
  /** Patterns for credentials that may be stored. */
  allowed: readonly string[];
}

interface Text {
  text: string;
  lineAt: (offset: number) => string;
}

/** A value such as "secret" is not to be found in these. */
const SECRET_PLACEHOLDER = /(\$\{secret\.\w+\})/;

/** Blanks and the sides of a box. */
const MARGINS = /^[\s|│┃║]+|[\s|│┃║]+$/g;
/** A shorter value may come about by chance where two lines meet. */
export const SHORTEST_BROKEN = 8;

/** Why `fixture` may not be written in place of `old`: it newly holds a credential. It names the line, never the value. */
export function findLeak(fixture: Fixture, old: Fixture | undefined, guard: Guard): string | undefined {
  const texts = textsOf(fixture);
  let oldTexts: string[] | undefined;
  const textsBefore = () =>
    (oldTexts ??= old ? [old.source.text, ...textsOf(old).map(({ text }) => text)] : []);

  for (const [name, value] of guard.secrets) {
    const spellings = spellingsOf(value);
    const holder = texts.find(({ text }) => offsetOfAny(spellings, text) !== undefined);
    if (!holder || textsBefore().some((text) => offsetOfAny(spellings, text) !== undefined)) continue;
    return `${holder.lineAt(offsetOfAny(spellings, holder.text) ?? 0)} holds the value of the secret ${name}. Keep it out of that text.`;
  }

  const broken = findBrokenSecret(fixture, guard);
  if (broken && !(old && findBrokenSecret(old, guard))) return broken;

  const allowed = guard.allowed.map((pattern) => compilePattern(pattern, ''));
  let known: Set<string> | undefined;
  for (const { text, lineAt } of [...texts, ...wrappedCredentials(fixture)]) {
    for (const { kind, value, offset } of findCredentials(text)) {
      known ??= new Set([
        ...textsBefore().flatMap((each) => findCredentials(each).map((found) => found.value)),
        ...(old ? wrappedCredentials(old) : []).map((each) => each.text),
      ]);
      if (known.has(value) || allowed.some((pattern) => pattern.test(value))) continue;
      return `${lineAt(offset)} holds a credential (${kind}). If it comes from a variable, list that under "secrets" in retake.jsonc; if it is made up, add a pattern for it to "allowCredentials".`;
    }
  }
  return undefined;
}

function wrappedCredentials(fixture: Fixture): Text[] {
  return screensOf(fixture).flatMap((event, index) => {
    const screen = stripVTControlCharacters(screenText(event));
    return findWrapped(screen, terminalWidths(fixture)).map(({ value, parts }) => ({
      text: value,
      lineAt: () => `line ${screen.slice(0, parts[0]?.from).split('\n').length} of screen ${index + 1}`,
    }));
  });
}

/** A program that lays out its own lines may break a value across them, where no placeholder can stand for it. */
function findBrokenSecret(fixture: Fixture, { secrets }: Guard): string | undefined {
  if (secrets.size === 0) return undefined;
  for (const [index, screen] of screensOf(fixture).entries()) {
    const lines = stripVTControlCharacters(screenText(screen)).split('\n');
    const joined = lines.map((line) => line.replace(MARGINS, '')).join('');
    for (const [name, value] of secrets) {
      if (value.length >= SHORTEST_BROKEN && offsetOfAny(spellingsOf(value), joined) !== undefined)
        return `screen ${index + 1} holds the value of the secret ${name}, broken across lines. Record on a wider terminal, or keep it off the screen.`;
    }
  }
  return undefined;
}

/**
 * `result` with nothing left to show that a runner could not turn into a placeholder: a secret that is in the
 * fixture itself or that a Go harness prints, and the lines of a key that is new in each replay.
 */
export function withoutLeaks(result: Result, secrets: Guard['secrets']): Result {
  const { reason, detail, hunks, evidence } = result;
  const hide = (text: string) => nameSecrets(text, secrets);
  const outputs = evidence?.second ? [evidence.actual.output, evidence.second.output] : [];
  const hideKeys = lineHider(outputs.flatMap(textsIn));
  // In the hunks of a single replay, wrapped credentials are hidden already.
  const find: Finder = (text) => [
    ...(evidence?.second ? credentialsIn(text) : []),
    ...secretsIn(text, secrets),
  ];
  const screens = [evidence?.actual, evidence?.second].flatMap((run) => run?.output.screens ?? []);
  const hideRows = lineHider(hunks.length > 0 ? screens : [], (screen) =>
    hideWrapped(screen, undefined, find),
  );
  const hideLines = (lines: string[]) => {
    const shown = hideKeys(hideRows(lines));
    return secrets.size === 0 ? shown : splitLines(hide(shown.join('')));
  };
  return {
    ...result,
    reason: hide(reason),
    detail: detail && hide(detail),
    hunks: hunks.map((hunk) => hideInHunk(hunk, hideLines)),
  };
}

/** For showing only. It is not the placeholder, so that a diff between a value and its placeholder has two sides. */
export function nameSecrets(text: string, secrets: Guard['secrets']): string {
  const longestFirst = [...secrets]
    .flatMap(([name, value]) => spellingsOf(value).map((spelling) => ({ name, spelling })))
    .filter(({ spelling }) => text.includes(spelling))
    .sort((a, b) => b.spelling.length - a.spelling.length);
  if (longestFirst.length === 0) return text;
  const hide = (part: string) =>
    longestFirst.reduce(
      (rest, { name, spelling }) => rest.replaceAll(spelling, () => `‹value of ${name}›`),
      part,
    );
  return text
    .split(SECRET_PLACEHOLDER)
    .map((part, index) => (index % 2 === 0 ? hide(part) : part))
    .join('');
}

function offsetOfAny(spellings: readonly string[], text: string): number | undefined {
  const present = spellings.filter((spelling) => text.includes(spelling));
  if (present.length === 0) return undefined;
  const bare = text.replace(new RegExp(SECRET_PLACEHOLDER, 'g'), (placeholder) =>
    '\0'.repeat(placeholder.length),
  );
  return present.map((spelling) => bare.indexOf(spelling)).find((offset) => offset !== -1);
}

/** Decoded and joined, since the JSON can split or encode a value. */
function textsOf(fixture: Fixture): Text[] {
  const { stdout, stderr, files, screens = [] } = recordedOutput(fixture);
  const inputs = Object.entries(fixture.metadata.files ?? {});
  const named = (where: string, text: string): Text => ({
    text,
    lineAt: (offset) => `line ${text.slice(0, offset).split('\n').length} of ${where}`,
  });
  return [
    named('stdout', stdout),
    named('stderr', stderr),
    ...screens.map((screen, index) => named(`screen ${index + 1}`, stripVTControlCharacters(screen))),
    named('stdin', eventsOf(fixture, 'stdin').map(inputOf).join('')),
    named('run_error', recordedText(fixture, 'run_error')),
    named('the command', fixture.metadata.args.join(' ')),
    ...Array.from(files, ([path, text]) => named(`the output file "${excerpt(path)}"`, text)),
    ...inputs.map(([path, file]) => named(`the file "${excerpt(path)}"`, contentOfFile(file))),
    ...trafficOf(fixture).flatMap(({ data }) =>
      data.base64 ? named('a binary message', contentOfFile(data)) : [],
    ),
    ...otherValues(fixture),
  ];
}

/** The fixture's remaining strings, and the numbers in its payloads. */
function otherValues(fixture: Fixture): Text[] {
  const holders = [
    ...[...STREAMS, 'stdin' as const, 'file' as const, 'screen' as const]
      .flatMap((kind) => eventsOf(fixture, kind))
      .map(({ index }) => ['events', index, 'data']),
    ...Object.keys(fixture.metadata.files ?? {}).map((path) => ['metadata', 'files', path]),
  ];
  const joined = new Set(
    holders.flatMap((path) =>
      ['lines', 'base64', 'text'].map((key) => findNodeAtLocation(fixture.tree, [...path, key])),
    ),
  );
  const texts: Text[] = [];
  const visit = (node: Node, inPayload: boolean) => {
    if (joined.has(node)) return;
    const lineAt = () => `line ${placeOf(fixture.source, node).range.start.line + 1} of the fixture`;
    if (node.type === 'string') texts.push({ text: node.value as string, lineAt });
    if (node.type === 'number' && inPayload) texts.push({ text: rawText(fixture.source.text, node), lineAt });
    const isPayload =
      node.type === 'property' && ['payload', 'json'].includes(String(node.children?.[0]?.value));
    for (const child of node.children ?? []) visit(child, inPayload || isPayload);
  };
  visit(fixture.tree, false);
  return texts;
}
