import type { Result } from '../../compare/result';
import type { PerformedAction } from '../../model/artifacts';
import { eventAt, placeOfEvent, type Fixture } from '../../model/fixture';

/** By the index of their events. Only the verdict knows that an action failed by an uncaught error. */
export function performedActions(fixture: Fixture, result: Result | undefined): Map<number, PerformedAction> {
  const blamed =
    result?.verdict === 'diverged' && result.place?.path === result.path && result.place.range.start;
  return new Map(
    result?.artifacts?.actions.map((action) => {
      const event = eventAt(fixture, action.event);
      const start = event && placeOfEvent(fixture, event).range.start;
      const isBlamed = blamed && blamed.line === start?.line && blamed.character === start.character;
      return [action.event, isBlamed ? { ...action, failure: result.reason } : action];
    }),
  );
}
