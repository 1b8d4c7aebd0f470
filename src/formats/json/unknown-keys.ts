import { closest } from 'fastest-levenshtein';
import { findNodeAtLocation, type JSONPath } from 'jsonc-parser';
import { keysOf, likelyMeant } from '../../base/checks';
import { excerpt } from '../../base/display';
import { errorAt, warningAt, type Problem } from '../../base/source';
import { keysIn, placeOfKey } from '../../json/document';
import { MAX_PROBLEMS } from '../../json/validate';
import { eventsIn, type Fixture } from '../../model/fixture';
import { eventData, formatOf, metadataEntries } from '../../model/schema';
import { terminal } from '../../model/terminal-schema';
import { documentOf, treeOf } from './nodes';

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
  for (const { kind, index, data } of eventsIn(fixture)) {
    if (kind === 'other') continue;
    const known = keysOf(eventData[kind]);
    for (const key of keysIn(findNodeAtLocation(treeOf(fixture), ['events', index, 'data']))) {
      if ((known.includes(key) && key in data) || problems.length === MAX_PROBLEMS) continue;
      const meant = known.find((each) => SYNONYMS[each]?.test(key)) ?? closest(key.toLowerCase(), known);
      const message = known.includes(key)
        ? `"${key}" is not checked here in format 1. Remove it, or set "format": 2 in "metadata".`
        : `"${excerpt(key)}" means nothing in "${kind}" events, and is not checked. Did you mean "${meant}"?`;
      problems.push(report(placeOfKey(documentOf(fixture), ['events', index, 'data', key]), message));
    }
  }
  return problems;
}

/** The keys around the events' data that Retake passes over. `explain` says why of one that is no misspelling. */
export function ignoredKeyWarnings(
  fixture: Fixture,
  explain: (key: string) => string | undefined,
): Problem[] {
  const document = documentOf(fixture);
  const check = (at: JSONPath, known: readonly string[]) =>
    keysIn(findNodeAtLocation(document.tree, at)).flatMap((key) => {
      if (known.includes(key)) return [];
      const meant = likelyMeant(key, known);
      const remedy = meant === undefined ? explain(key) : `Did you mean "${meant}"?`;
      if (remedy === undefined) return [];
      return warningAt(
        placeOfKey(document, [...at, key]),
        `"${excerpt(key)}" means nothing to Retake. ${remedy}`,
      );
    });
  return [
    ...check([], ['metadata', 'events']),
    ...check(['metadata'], Object.keys(metadataEntries)),
    ...check(['metadata', 'terminal'], keysOf(terminal)),
    ...eventsIn(fixture).flatMap(({ index }) => check(['events', index], ['time_ms', 'kind', 'data'])),
  ].slice(0, MAX_PROBLEMS);
}
