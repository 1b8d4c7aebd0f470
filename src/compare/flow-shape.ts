import { excerpt } from '../base/display';
import { groupBy } from '../base/group-by';
import { placeOfExit } from '../model/exit';
import { eventAt, eventsIn, eventsOf, placeOfCommand, placeOfEvent, type OneStep } from '../model/fixture';
import { actingEvents, repeatsView, viewsOf } from '../model/flow';
import type { Actual, FlowFault, Uncaught } from '../model/run';
import { screenshotOf } from '../model/screenshots';
import { lineKey } from './masks';
import { changedShare } from './pictures';
import type { Rules } from './rules';
import type { Divergence } from './shape';

/** Less of a change than this may be a blinking caret, or the highlight under the pointer. */
export const LEAST_CHANGE = 0.01;

/** A new error comes first, as the likely cause of an action that then failed. */
export function findFlowDivergence(fixture: OneStep, { flow }: Actual, rules: Rules): Divergence | undefined {
  if (!flow) return undefined;
  const error = findNewUncaught(fixture, flow.uncaught, rules);
  const fault: FlowFault | undefined = error
    ? { ...error, reason: `now has an uncaught error: ${excerpt(error.message, 200)}` }
    : flow.fault;
  if (!fault) return undefined;
  const event = fault.event === undefined ? undefined : eventAt(fixture, fault.event);
  const whole = error ? placeOfCommand(fixture) : placeOfExit(fixture);
  return { reason: fault.reason, detail: fault.detail, place: event ? placeOfEvent(fixture, event) : whole };
}

/** How often a page repeats an error may depend on the moment, so only its message counts. */
export function findNewUncaught(
  fixture: OneStep,
  thrown: readonly Uncaught[],
  { masks }: Rules,
): Uncaught | undefined {
  const key = lineKey(masks, false);
  const known = groupBy(eventsOf(fixture, 'uncaught'), ({ data }) => key(data.message));
  return thrown.find(({ message }) => !known.has(key(message)));
}

/** Why a recorded flow shows nothing, if it does. */
export function findEmptyFlow(fixture: OneStep): string | undefined {
  const actions = actingEvents(fixture);
  const [first] = actions;
  if (!first) return 'it has no action';
  const views = viewsOf(fixture);
  const pictures = views.flatMap((view) =>
    view.kind === 'page' ? [] : (screenshotOf(fixture, view).png ?? []),
  );
  const hasEffect =
    actions.some(({ data }) => data.redraws) ||
    views.some((view) => view.kind === 'page' && view.index > first.index && !repeatsView(fixture, view)) ||
    pictures.slice(1).some((png) => changedShare(pictures[0] ?? png, png) >= LEAST_CHANGE) ||
    eventsIn(fixture).some(({ kind }) => kind === 'exit');
  if (hasEffect) return undefined;
  return fixture.metadata.browser
    ? "its actions changed neither the page's tree nor 1% of its pixels"
    : "its actions changed less than 1% of the program's pixels";
}
