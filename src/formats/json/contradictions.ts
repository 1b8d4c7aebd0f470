import { errorAt, placeOf, warningAt, type Problem } from '../../base/source';
import { placeAt } from '../../json/document';
import {
  eachStep,
  eventsIn,
  eventsOf,
  firstStep,
  placeOfEvent,
  type Fixture,
  type FixtureEvent,
  type OneStep,
} from '../../model/fixture';
import { terminalData } from '../../model/terminal-schema';
import { flowContradictions, screenshotWarnings } from './flows';
import { documentOf } from './nodes';
import { unknownDataKeys } from './unknown-keys';

export function contradictions(fixture: Fixture): Problem[] {
  const ofFlows = flowContradictions(fixture);
  return [
    ...eachStep(fixture).flatMap(contradictionsInStep),
    ...(ofFlows.length > 0 ? ofFlows : misplacedEvents(fixture)),
  ];
}

function contradictionsInStep(fixture: OneStep): Problem[] {
  const [exit, ...moreExits] = eventsOf(fixture, 'exit');
  const problems = moreExits.map((event) =>
    errorAt(placeOfEvent(fixture, event), 'a run has only one exit. Remove this "exit" event or the first.'),
  );
  if (exit?.data.code !== undefined) {
    const place = () => placeAt(documentOf(fixture), ['events', exit.index, 'data', 'code']);
    if (exit.data.signal !== undefined) {
      problems.push(errorAt(place(), 'a run ends with a code or by a signal, not both. Remove one.'));
    } else if (exit.data.code === 0 && firstStep(fixture).runErrors.length > 0) {
      problems.push(
        errorAt(place(), '"code" 0 says that the run succeeded, and "run_error" that it failed. Remove one.'),
      );
    }
  }
  const paths = new Set<string>();
  for (const event of eventsOf(fixture, 'file')) {
    if (paths.has(event.data.path)) {
      problems.push(
        errorAt(
          placeOfEvent(fixture, event),
          `the file "${event.data.path}" is recorded twice. Keep one event.`,
        ),
      );
    }
    paths.add(event.data.path);
  }
  return problems;
}

/** A terminal has screens in place of streams, and only a terminal has keys. */
function misplacedEvents(fixture: Fixture): Problem[] {
  const describe = (event: FixtureEvent) => {
    if (fixture.metadata.terminal) {
      return event.kind === 'stdout' || event.kind === 'stderr'
        ? `a terminal session has "screen" events, not "${event.kind}". Change the kind, or remove "metadata.terminal".`
        : undefined;
    }
    const remedy = 'a terminal. Add "terminal": {"cols": 80, "rows": 24} to "metadata".';
    if (event.kind === 'stdin' && event.data.keys) return `"keys" need ${remedy}`;
    return Object.hasOwn(terminalData, event.kind) ? `a "${event.kind}" event needs ${remedy}` : undefined;
  };
  for (const event of eventsIn(fixture)) {
    const message = describe(event);
    if (message) return [errorAt(placeOfEvent(fixture, event), message)];
  }
  return [];
}

/** What is valid, but probably not meant. */
export function fixtureWarnings(fixture: Fixture): Problem[] {
  const warnings = [...unknownDataKeys(fixture), ...screenshotWarnings(fixture)];
  const [first, second] = firstStep(fixture).runErrors;
  if (second && first?.text !== second.text) {
    const place = placeOf(fixture.source, second.span);
    warnings.push(
      warningAt(place, 'this differs from "metadata.run_error", which is the one compared. Make them equal.'),
    );
  }
  return warnings;
}
