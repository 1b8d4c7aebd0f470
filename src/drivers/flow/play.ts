import { LEAST_CHANGE } from '../../compare/flow-shape';
import { changedShare } from '../../compare/pictures';
import { nearestPicture } from '../../compare/screenshots';
import {
  eventsIn,
  eventsOf,
  placeOfEvent,
  storedText,
  type EventOf,
  type OneStep,
} from '../../model/fixture';
import { describeDoing, repeatsView, type ViewEvent } from '../../model/flow';
import type { FlowFault } from '../../model/run';
import { screenshotOf } from '../../model/screenshots';
import type { Played } from '../prepare/steps';
import type { StepRun, Stopped } from '../replay';
import { BLINK_MS, patienceFor, SETTLE_MS, TARGET_MS } from './patience';
import { describeOwnEnd, withRunningFlow, type Leeway, type RunningFlow } from './running-flow';
import type { OpenSurface, View } from './surface';

/** Less than a recording asks for, which leaves a margin, and more than a button that lights up under the pointer. */
const LEAST_REDRAWN = LEAST_CHANGE / 2;

export function playFlow(run: StepRun, open: OpenSurface): Promise<Played | Stopped> {
  return withRunningFlow(run, open, async (flow): Promise<Played> => {
    const playback = new Playback(flow);
    const found = (await playback.play()) ?? (await awaitRecordedExit(flow));
    const { exit } = flow;
    const fault: FlowFault | undefined =
      exit && eventsOf(run.fixture, 'exit').length === 0
        ? {
            reason: `now ends by itself: it ${describeOwnEnd(exit)}`,
            detail: flow.describeLog(),
            event: found?.event,
          }
        : found;
    await flow.noteResult(fault);
    const uncaught = flow.uncaught();
    const seen = () => {
      const views = playback.views.map((view) => flow.stored(view));
      const shown = run.fixture.metadata.browser
        ? { pages: views.flatMap(({ page }) => page ?? []) }
        : { screenshots: views.map(({ png }, index) => ({ ...playback.leeways[index], png })) };
      return {
        exit: exit ?? {},
        flow: { uncaught: flow.restored(uncaught), fault },
        printed: { stdout: '', stderr: '', ...shown },
      };
    };
    return { kind: 'played', command: run.command, seen };
  });
}

/** What a fixture expects at one of its views, and how that may differ. */
export function expectationOf(
  fixture: OneStep,
  event: ViewEvent,
): { expected: Partial<View>; leeway: Leeway } {
  if (event.kind === 'page') return { expected: { page: storedText(event) }, leeway: {} };
  const { png, ...leeway } = screenshotOf(fixture, event);
  return { expected: { png }, leeway };
}

async function awaitRecordedExit(flow: RunningFlow): Promise<FlowFault | undefined> {
  const [exit] = eventsOf(flow.run.fixture, 'exit');
  if (!exit || (await flow.waiter.holds(patienceFor(flow.run, exit), () => flow.exit !== undefined)))
    return undefined;
  return { reason: 'no longer ends by itself' };
}

class Playback {
  readonly views: View[] = [];
  readonly leeways: Leeway[] = [];
  /** The latest view, unless an action has followed it. */
  private current: { view: View; differs: boolean } | undefined;
  /** An action whose effect is yet to be seen, what was shown before it, and whether that was not as recorded. */
  private acted: { event: EventOf<'action'>; before: View; differed?: boolean } | undefined;

  constructor(private readonly flow: RunningFlow) {}

  /** It stops at the first thing that cannot be as it was recorded. */
  async play(): Promise<FlowFault | undefined> {
    const { flow } = this;
    const { fixture } = flow.run;
    const events = eventsIn(fixture).filter(
      (event) => event.kind === 'action' || event.kind === 'page' || event.kind === 'screenshot',
    );
    for (const [index, event] of events.entries()) {
      flow.place = placeOfEvent(fixture, event);
      const isChecked = (events[index + 1]?.kind ?? 'action') !== 'action';
      const fault = await (event.kind === 'action'
        ? this.act(event, isChecked)
        : this.see(event, event === events.at(-1)));
      if (fault) return fault;
      if (flow.exit && eventsOf(fixture, 'exit').length === 0) return undefined;
    }
    // With no view to wait for, an error of the last action could come too late to count.
    if (!this.current) {
      await flow.watch(SETTLE_MS);
      await this.awaitCalls();
    }
    return undefined;
  }

  /** With `isChecked`, a view follows it. */
  private async act(event: EventOf<'action'>, isChecked: boolean): Promise<FlowFault | undefined> {
    const { flow } = this;
    const { run, surface, waiter } = flow;
    await waiter.holds(TARGET_MS, () => run.traffic?.isConsumedBefore(event.index) ?? true);
    await flow.noteResult();
    const picture = event.data.redraws ? await surface.picture() : undefined;
    this.acted =
      isChecked && event.data.do !== 'wait'
        ? { event, before: this.current?.view ?? (await surface.look()), differed: this.current?.differs }
        : undefined;
    this.current = undefined;

    const outcome = await flow.perform(event.data, patienceFor(run, event), event.index);
    if (outcome.kind === 'failed')
      return { reason: outcome.reason, detail: outcome.detail, event: event.index };
    if (this.acted && outcome.aimed) this.acted.before = outcome.aimed;
    const hasRedrawn = async (before: Uint8Array) =>
      changedShare(before, (await surface.picture()) ?? before) >= LEAST_REDRAWN;
    return !picture || (await waiter.holds(TARGET_MS, () => hasRedrawn(picture)))
      ? undefined
      : noEffect(event);
  }

  private async see(event: ViewEvent, isLast: boolean): Promise<FlowFault | undefined> {
    const { flow, acted } = this;
    const { fixture } = flow.run;
    const { expected, leeway } = expectationOf(fixture, event);
    const holds = (view: View) => flow.isSame(expected, view, leeway);
    const watch = async () => {
      const { view: seen, blinks } = await flow.watch(patienceFor(flow.run, event), holds, leeway);
      return blinks && !holds(seen) ? steadyView(flow, expected, leeway) : seen;
    };
    // A view that repeats the one before says that nothing changes, which shows only with time.
    const repeats = repeatsView(fixture, event);
    // So does what an action does to a program that has come to show the expected view before it.
    const cameEarly = acted?.differed === true && holds(acted.before);
    if (repeats || cameEarly) await flow.watch(SETTLE_MS, undefined, leeway);
    let view = await watch();
    // A page may show success at once, and take that back when its server has answered.
    if (isLast && (await this.awaitCalls())) view = await watch();
    this.views.push(view);
    this.leeways.push(leeway);
    [this.current, this.acted] = [{ view, differs: !holds(view) }, undefined];
    // A view that was left empty is for a bless to fill in.
    const expectsChange = !repeats && Boolean(expected.page ?? expected.png);
    const isIdle =
      acted &&
      expectsChange &&
      (cameEarly || !holds(view)) &&
      (await flow.stillShows(flow.stored(acted.before), view, leeway));
    return isIdle ? noEffect(acted.event) : undefined;
  }

  /** For the end of the flow: the recorded calls, and the page's own requests. Returns whether any was still to come. */
  private async awaitCalls(): Promise<boolean> {
    const { run, waiter, surface } = this.flow;
    const hasCalled = () => run.traffic?.isConsumedBefore(eventsIn(run.fixture).length) ?? true;
    const wasOver = hasCalled() && !surface.isBusy();
    await waiter.holds(TARGET_MS, hasCalled);
    await waiter.holds(0, () => !surface.isBusy());
    return !wasOver;
  }
}

/** Of the pictures between which a caret blinks, the same one in every replay. */
async function steadyView(flow: RunningFlow, expected: Partial<View>, leeway: Leeway): Promise<View> {
  const pictures: Uint8Array[] = [];
  const collect = ({ png }: View) => {
    if (png) pictures.push(png);
    return false;
  };
  const { view } = await flow.watch(BLINK_MS, collect, leeway);
  const png = nearestPicture({ ...leeway, png: expected.png }, pictures);
  return png ? { png } : view;
}

/** To bless the view that follows would make a dead button part of the fixture. */
function noEffect({ data, index }: EventOf<'action'>): FlowFault {
  return { reason: `the action ${describeDoing(data)} no longer changes anything`, event: index };
}
