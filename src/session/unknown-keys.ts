import { closest } from 'fastest-levenshtein';
import { findNodeAtLocation } from 'jsonc-parser';
import type { JSONPath } from 'jsonc-parser';
import { excerpt } from './display';
import type { Fixture } from './fixture';
import { keysIn, placeOfKey } from './json';
import { eventData, formatOf } from './schema';
import { errorAt, warningAt } from './source';
import type { Problem } from './source';
import { keysOf, likelyMeant, MAX_PROBLEMS } from './validate';

/** What other tools call a key, where the spelling alone would suggest the wrong one. */
const SYNONYMS: Record<string, RegExp> = {
  code: /status|^(?:exit|return)_?code$|^rc$/i,
  run_error: /^(?:error|message)$/,
  lines: /^(?:content|output|data|body)$/,
};

/** Such a key is a check that is not made. Format 1 allowed it, so there it is only a warning. */
export function unknownDataKeys(fixture: Fixture): Problem[] {
  const report = formatOf(fixture.metadata) < 2 ? warningAt : errorAt;
  const problems: Problem[] = [];
  for (const { kind, index, data } of fixture.events) {
    if (kind === 'other') continue;
    const known = keysOf(eventData[kind]);
    for (const key of keysIn(findNodeAtLocation(fixture.tree, ['events', index, 'data']))) {
      if ((known.includes(key) && key in data) || problems.length === MAX_PROBLEMS) continue;
      const meant = known.find((each) => SYNONYMS[each]?.test(key)) ?? closest(key.toLowerCase(), known);
      const message = known.includes(key)
        ? `"${key}" is not checked here in format 1. Remove it, or set "format": 2 in "metadata".`
        : `"${excerpt(key)}" means nothing in "${kind}" events, and is not checked. Did you mean "${meant}"?`;
      problems.push(report(placeOfKey(fixture, ['events', index, 'data', key]), message));
    }
  }
  return problems;
}

/** Warns of the `keys` at a place that are not `known`. `explain` says why of one that is no misspelling, if at all. */
export function ignoredKeys(
  fixture: Fixture,
  at: JSONPath,
  keys: readonly string[],
  known: readonly string[],
  explain: (key: string) => string | undefined,
): Problem[] {
  return keys.flatMap((key) => {
    if (known.includes(key)) return [];
    const meant = likelyMeant(key, known);
    const remedy = meant === undefined ? explain(key) : `Did you mean "${meant}"?`;
    if (remedy === undefined) return [];
    return warningAt(
      placeOfKey(fixture, [...at, key]),
      `"${excerpt(key)}" means nothing to Retake. ${remedy}`,
    );
  });
}
