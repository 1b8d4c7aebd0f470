import { stripVTControlCharacters } from 'node:util';
import { excerpt, lastLines } from '../base/display';
import { compilePattern } from '../base/patterns';
import { placeOfExit } from '../model/exit';
import { placeInMetadata, placeOfEvent, type OneStep } from '../model/fixture';
import type { Actual } from '../model/run';
import { formatOf } from '../model/schema';
import { finalScreen } from '../model/terminal';
import type { TerminalState } from '../model/terminal-schema';
import { ownLines } from '../model/terminal-screens';
import { hideWrapped } from '../secrets/wrapped';
import { matchingPattern, usersMatches } from './budget';
import { CRASH_SIGNS } from './crashes';
import { lineKey } from './masks';
import type { Rules } from './rules';
import type { Divergence } from './shape';

/** Forbidden text that a program drew, and that none of its screens holds. */
export interface Erased {
  /** As a fixture stores it: the name of a crash, or what "divergeOn" matched. */
  name: string;
  /** Completes "prints". */
  description: string;
  /** Of its first occurrence, in all that was drawn. */
  offset: number;
}

const LINES_SHOWN = 12;

const LEFT_WITH: Record<TerminalState, string> = {
  'raw mode': 'in raw mode',
  'no echo': 'without echo',
  'no signal keys': 'with Ctrl-C turned off',
  'no newline translation': 'without newline translation',
  'hidden cursor': 'with the cursor hidden',
  'colour or style': 'with a colour or style on',
  'alternate screen': 'on the alternate screen',
  'mouse reporting': 'with mouse reporting on',
  'focus reporting': 'with focus reporting on',
  'bracketed paste': 'with bracketed paste on',
  'application keys': 'with application keys on',
  'extended keys': 'with extended keys on',
  'no line wrap': 'without line wrap',
  'insert mode': 'in insert mode',
  'scroll region': 'with a scroll region set',
  'line drawing characters': 'with line drawing characters on',
};

/** Each once, since how often a program draws the same text depends on the moment. */
export function findErased(drawn: string, screens: readonly string[], rules: Rules): Erased[] {
  const shown = stripVTControlCharacters(screens.join('\n'));
  const crashesIn = (text: string) =>
    CRASH_SIGNS.map(({ name, pattern }) => ({
      name,
      description: name,
      offset: text.search(pattern),
    })).filter(({ offset }) => offset !== -1);
  const forbiddenIn = (text: string) =>
    rules.divergeOn
      .flatMap((source) => usersMatches(text, compilePattern(source, 'gm')))
      .map(({ 0: match, index }) => ({
        name: match.trim(),
        description: `"${excerpt(match.trim())}", which "divergeOn" forbids`,
        offset: index,
      }));
  return [crashesIn, forbiddenIn].flatMap((findIn) => {
    const found = findIn(drawn);
    return found.length === 0 ? [] : without(found, findIn(shown), rules);
  });
}

/** What a replay newly drew and erased. A fixture before format 2 does not say what its recording did. */
export function findNewErased(
  fixture: OneStep,
  { terminal, output }: Actual,
  rules: Rules,
): Erased | undefined {
  if (!terminal) return undefined;
  const recorded = (finalScreen(fixture)?.data.erased ?? []).map((name) => ({ name }));
  const erased = findErased(terminal.drawn, ownLines(fixture, output.screens ?? []), rules);
  return without(erased, recorded, rules)[0];
}

/** The part of a terminal session's shape that its screens do not show. */
export function findTerminalDivergence(
  fixture: OneStep,
  actual: Actual,
  rules: Rules,
): Divergence | undefined {
  const { terminal } = actual;
  if (!terminal || formatOf(fixture.metadata) < 2) return undefined;
  const last = finalScreen(fixture);
  const place = last ? placeOfEvent(fixture, last) : placeOfExit(fixture);

  const erased = findNewErased(fixture, actual, rules);
  if (erased)
    return {
      reason: `now prints ${erased.description}`,
      place,
      detail: showDrawn(terminal.drawn, erased.offset),
    };

  for (const [index, source] of (rules.expect.absent ?? []).entries()) {
    const offset = matchingPattern(undefined, () => terminal.drawn.search(compilePattern(source, 'm')));
    if (offset === -1) continue;
    return {
      reason: `"${excerpt(source)}" must be absent, and is printed`,
      place: placeInMetadata(fixture, ['expect', 'absent', index]),
      detail: showDrawn(terminal.drawn, offset),
    };
  }

  const recorded = (last?.data.leaves ?? []).filter((state) => !terminal.unknown.includes(state));
  const change =
    describeLeft('now', terminal.leaves, recorded) ?? describeLeft('no longer', recorded, terminal.leaves);
  return change === undefined ? undefined : { reason: change, place };
}

function describeLeft(
  when: string,
  states: readonly TerminalState[],
  others: readonly TerminalState[],
): string | undefined {
  const phrases = states.filter((state) => !others.includes(state)).map((state) => LEFT_WITH[state]);
  return phrases.length === 0 ? undefined : `${when} leaves the terminal ${phrases.join(', and ')}`;
}

function without(found: readonly Erased[], known: readonly { name: string }[], { masks }: Rules): Erased[] {
  const key = lineKey(masks, false);
  const seen = new Set(known.map(({ name }) => key(name)));
  return found.filter(({ name }) => !seen.has(key(name)) && seen.add(key(name)));
}

function showDrawn(drawn: string, offset: number): string {
  const lines = drawn.slice(drawn.lastIndexOf('\n', offset) + 1).split(/\n+/, LINES_SHOWN);
  return `Between two compared screens, it printed:${lastLines(hideWrapped(lines.join('\n')), LINES_SHOWN)}`;
}
