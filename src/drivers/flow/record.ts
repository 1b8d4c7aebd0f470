import { EventEmitter, on } from 'node:events';
import { messageOf } from '../../base/display';
import { warningAt } from '../../base/source';
import { findActionFault, type Action } from '../../model/action-schema';
import { eventsOf, placeOfCommand, placeOfEvent } from '../../model/fixture';
import { describeAction, faceOf, viewsOf, type ViewEvent } from '../../model/flow';
import type { LiveRun } from '../../record/live-run';
import type { Input, UserLink } from '../../record/user-link';
import { CONFIG_NAME } from '../../project/config';
import type { StepRun, Stopped } from '../replay';
import { FlowEvents, storedAction, type Sighting } from './events';
import { patienceFor, SETTLE_MS, TARGET_MS } from './patience';
import { expectationOf } from './play';
import { describeOwnEnd, withRunningFlow, type RunningFlow } from './running-flow';
import type { OpenSurface, Outcome, Surface, View } from './surface';

/** Gives `events` what happens in a flow, until that is over. */
export type Conduct<Kind extends Surface = Surface> = (
  flow: RunningFlow<Kind>,
  events: FlowEvents,
  userLink: UserLink,
) => Promise<void>;

const CHECKED_PASSWORD = `A replay types a stand-in. If the server checks the password, have it read that from a variable, and list the variable under "secrets" in ${CONFIG_NAME}.`;
const SECRET_IN_PICTURE =
  'the program had real secrets, and Retake cannot find one in a picture. Look at the screenshots before you commit them.';

export function recordFlow<Kind extends Surface>(
  run: StepRun,
  userLink: UserLink,
  open: OpenSurface<Kind>,
  conduct: Conduct<Kind> = userLink.fromCode ? followCode : repeatActions,
): Promise<LiveRun | Stopped> {
  return withRunningFlow(run, open, async (flow): Promise<LiveRun> => {
    const events = new FlowEvents(flow);
    await conduct(flow, events, userLink);
    events.end();
    const { exit } = flow;
    const warnings = [
      ...Array.from(events.passwords.announcements, (each) => `${each} ${CHECKED_PASSWORD}`),
      ...(events.pictures.size > 0 && run.placeholders.redactor.secrets().size > 0
        ? [SECRET_IN_PICTURE]
        : []),
      ...(exit ? [`the program ${describeOwnEnd(exit)} during the flow, and replays expect that.`] : []),
      ...(flow.uncaught().length > 0
        ? ['the page had an uncaught error, and replays allow it. See the "uncaught" events.']
        : []),
    ];
    for (const each of warnings) run.context.warn?.(warningAt(placeOfCommand(run.fixture), each));
    return { kind: 'ran', exit: exit ?? {}, stderr: '', eventLog: events, stdinClosed: false };
  });
}

/** The actions that the fixture has already. */
const repeatActions: Conduct = async (flow, events, userLink) => {
  const { run } = flow;
  const { fixture } = run;
  const actions = eventsOf(fixture, 'action');
  const viewBefore = (position: number) =>
    viewsOf(fixture).findLast(
      ({ index }) =>
        index > (actions[position - 1]?.index ?? -1) && index < (actions[position]?.index ?? Infinity),
    );
  userLink.notify({ kind: 'started' });
  events.see(await settle(flow, viewBefore(0)));
  for (const [position, event] of actions.entries()) {
    flow.place = placeOfEvent(fixture, event);
    const outcome = await act(flow, events, event.data, userLink);
    if (outcome.kind === 'failed') {
      const remedy = userLink.again
        ? 'Fix the program, or correct the action in the fixture.'
        : 'Correct the action.';
      throw new Error(
        [`action ${position + 1} failed: ${outcome.reason}. ${remedy}`, outcome.detail ?? []]
          .flat()
          .join('\n'),
      );
    }
    events.see(await settle(flow, viewBefore(position + 1), outcome.aimed));
  }
};

/** The actions that a test or an agent sends, one at a time. */
const followCode: Conduct = async (flow, events, userLink) => {
  const sent = new EventEmitter();
  const inputs = on(sent, 'input', { signal: flow.waiter.signal }) as AsyncIterable<[Input]>;
  let sighting = await settle(flow);
  userLink.notify({ kind: 'started' });
  userLink.listen((input) => sent.emit('input', input));
  for await (const [input] of inputs) {
    // What was slow to show may have come while the sender thought.
    if (!(await flow.stillShows(flow.stored(sighting.view), await flow.surface.look(), leewayOf(flow))))
      sighting = await settle(flow);
    events.see(sighting);
    if (input.kind !== 'action') break;
    const { failure, aimed } = input.action ? await tryAction(flow, events, input.action, userLink) : {};
    if (input.action) sighting = await settle(flow, undefined, aimed);
    const { page, png = sighting.picture } = flow.stored(sighting.view);
    userLink.notify({ kind: 'acted', page, png, failure });
  }
};

/** With a `failure`, the recording goes on without it. */
async function tryAction(
  flow: RunningFlow,
  events: FlowEvents,
  action: Action,
  userLink: UserLink,
): Promise<{ failure?: string; aimed?: View }> {
  const fault = findActionFault(action, faceOf(flow.run.fixture.metadata) ?? 'browser');
  if (fault !== undefined) return { failure: fault };
  const outcome = await act(flow, events, action, userLink).catch((error: unknown): Outcome => {
    flow.waiter.signal.throwIfAborted();
    return { kind: 'failed', reason: flow.run.placeholders.restore(messageOf(error)) };
  });
  if (outcome.kind === 'done') return outcome;
  events.replace(undefined);
  return { failure: [outcome.reason, outcome.detail ?? []].flat().join('\n') };
}

async function act(
  flow: RunningFlow,
  events: FlowEvents,
  action: Action,
  userLink: UserLink,
): Promise<Outcome> {
  const { timeoutMs, placeholders } = flow.run;
  events.add(action, userLink.again);
  const outcome = await flow.perform(action, action.do === 'wait' ? timeoutMs : TARGET_MS);
  if (outcome.kind === 'failed' || userLink.again) return outcome;
  const { passwordField } = outcome;
  const safe = passwordField === undefined ? action : events.withoutPassword(action, passwordField);
  if (safe !== action) events.replace(safe);
  if (!userLink.fromCode)
    userLink.notify({ kind: 'say', text: describeAction(storedAction(safe, placeholders)) });
  return outcome;
}

/** What is in sight once it stands still. When recording again, `old` is what was recorded there, and is waited for. */
export async function settle(flow: RunningFlow, old?: ViewEvent, aimed?: View): Promise<Sighting> {
  const { fixture } = flow.run;
  const { expected = {}, leeway = leewayOf(flow) } = old ? expectationOf(fixture, old) : {};
  const awaited =
    old &&
    (await flow.watch(patienceFor(flow.run, old), (view) => flow.isSame(expected, view, leeway), leeway));
  const settled = await flow.watch(SETTLE_MS, undefined, leeway);
  const seen = awaited && flow.isSame(flow.stored(awaited.view), settled.view, leeway) ? awaited : settled;
  if (!seen.view.png) return { ...seen, picture: await flow.surface.picture() };
  // A picture that still holds keeps its bytes.
  const view =
    expected.png && (await flow.stillShows(expected, seen.view, leeway)) ? { png: expected.png } : seen.view;
  const isIdle = aimed && (await flow.stillShows(aimed, view, leeway));
  return { ...seen, view, leeway, isIdle, old: old?.kind === 'screenshot' ? old : undefined };
}

function leewayOf({ run }: RunningFlow): Sighting['leeway'] {
  const { tolerance, ignore } = run.fixture.metadata.desktop ?? {};
  return { tolerance, ignore };
}
