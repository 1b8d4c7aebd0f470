import path from 'node:path';
import { setTimeout as delay } from 'node:timers/promises';
import { warningAt } from '../../base/source';
import type { Action } from '../../model/action-schema';
import { placeOfCommand } from '../../model/fixture';
import { describeAction, faceOf } from '../../model/flow';
import type { LiveRun } from '../../record/live-run';
import type { UserLink } from '../../record/user-link';
import { storedAction, type FlowEvents, type Sighting } from '../flow/events';
import { recordFlow } from '../flow/record';
import type { RunningFlow } from '../flow/running-flow';
import type { StepRun, Stopped } from '../replay';
import { followBrowser } from './navigations';
import { actionOf, joined } from './reported-action';
import { BINDING, type Report } from './reports';
import { BrowserSurface } from './surface';
import type { Tabs } from './tabs';

/** `__dirname` is the folder of the worker's bundle. */
const PAGE_SCRIPT = path.join(__dirname, 'lib', 'flow-page.js');
const LOOK_MS = 100;
/** A page's script that goes back in its history cannot be told from the button, but by coming so soon after an action. */
const CAUSED_WITHIN_MS = 300;
const IN_FRAME =
  'what was done within a frame of the page is not recorded, so a replay may differ from there on.';

/** Opens a window, and stores what the person does there until they close it. */
export function recordInWindow(run: StepRun, userLink: UserLink): Promise<LiveRun | Stopped> {
  const early: Report[] = [];
  let hear: (report: Report) => unknown = (report) => early.push(report);
  const prepare = async ({ context }: Tabs) => {
    await context.exposeBinding(BINDING, (_, report: Report) => hear(report));
    await context.addInitScript({ path: PAGE_SCRIPT });
  };
  return recordFlow(
    run,
    userLink,
    (site) => BrowserSurface.open(site, { inWindow: true, prepare }),
    async (flow, events) => {
      const recorder = new WindowRecorder(flow, events, userLink);
      hear = (report) => recorder.hear(report);
      early.forEach(hear);
      await recorder.follow();
    },
  );
}

class WindowRecorder {
  private isOver = false;
  /** How many actions there have been. A look that began before the latest tells nothing. */
  private count = 0;
  private actedMs = -Infinity;
  private tree = '';
  /** The latest action, while more of it may come. */
  private open: { action: Action; passwordField?: string; isAnnounced?: boolean } | undefined;
  /** The last page that stood still. */
  private steadyTree: string | undefined;
  /** The pointer has moved over a page at rest. If that now changes, resting the pointer was an action. */
  private hover: { tree: string; action?: Action } | undefined;
  private settled: Sighting | undefined;

  constructor(
    private readonly flow: RunningFlow<BrowserSurface>,
    private readonly events: FlowEvents,
    private readonly userLink: UserLink,
  ) {}

  async follow(): Promise<void> {
    const { userLink, flow } = this;
    const { tabs, url } = flow.surface;
    const followPage = (page = tabs.page) =>
      followBrowser(tabs, page, url.origin, (action) => this.hearBrowser(action));
    tabs.context.on('page', (page) => void followPage(page).catch(() => undefined));
    await followPage();
    userLink.notify({ kind: 'started' });
    userLink.listen((input) => {
      this.isOver ||= input.kind === 'signal' || (input.kind === 'end' && userLink.attended);
    });
    const isOpen = () => tabs.context.pages().length > 0;
    let last: Sighting | undefined;
    for (let isAnnounced = false; isOpen() && !this.isOver;) {
      last = await this.look(last).catch(async (error: unknown) => {
        // The news that the window has closed may come after the failure of a call to it.
        await delay(LOOK_MS);
        if (isOpen()) throw error;
        return undefined;
      });
      if (this.settled && !isAnnounced) {
        isAnnounced = true;
        userLink.notify({ kind: 'say', text: 'Recording. To save, close the window, or press Ctrl-C here.' });
      }
      await delay(LOOK_MS, undefined, { signal: flow.waiter.signal });
    }
    this.closeAction();
  }

  hear(report: Report): void {
    const { run, surface } = this.flow;
    const isPointing = report.do === 'move' || report.do === 'hover';
    if (report.isInFrame) {
      if (!isPointing) run.context.warn?.(warningAt(placeOfCommand(run.fixture), IN_FRAME));
      return;
    }
    const action = actionOf(report, this.tree, faceOf(run.fixture.metadata) ?? 'browser');
    if (report.do === 'move')
      this.hover = this.settled && !surface.isBusy() ? { tree: this.tree } : undefined;
    else if (isPointing) this.hover &&= { ...this.hover, action };
    else if (action)
      this.add(action, report.isPassword ? (action.name ?? action.label ?? 'Password') : undefined);
  }

  private hearBrowser(action: Action): void {
    const isHistory = action.do === 'back' || action.do === 'navigate';
    if (!isHistory || performance.now() - this.actedMs > CAUSED_WITHIN_MS)
      this.add(action, this.flow.surface.tabs.passwordPrompt);
  }

  /** A page counts once two looks in a row have seen it. Returns what the next look is compared with. */
  private async look(last: Sighting | undefined): Promise<Sighting | undefined> {
    const { flow, count } = this;
    const [view, picture] = [await flow.surface.look(), await flow.surface.picture()];
    if (count !== this.count) return undefined;
    const { hover } = this;
    const isHovered = hover !== undefined && !flow.isSame(flow.stored({ page: hover.tree }), view);
    if (isHovered && hover.action) this.add(hover.action);
    this.tree = view.page;
    if (isHovered || !last || !flow.isSame(flow.stored(last.view), view)) {
      this.settled = undefined;
      // Without its element, the hover is over before it could be reported.
      if (isHovered && last && flow.isSame(flow.stored(last.view), view)) this.hover = undefined;
      return { view, sinceMs: performance.now() };
    }
    // What a mere move of the pointer redraws is not the doing of the action before it.
    this.settled = { view, sinceMs: last.sinceMs, picture: hover ? this.settled?.picture : picture };
    this.events.see(this.settled);
    if (
      this.open &&
      this.open.action.do !== 'fill' &&
      this.open.passwordField === undefined &&
      !flow.isSame(flow.stored({ page: this.steadyTree ?? '' }), view)
    ) {
      this.announce(this.open.action);
      this.userLink.notify({ kind: 'say', text: '  The page changed.' });
    }
    this.steadyTree = view.page;
    return last;
  }

  private add(action: Action, passwordField?: string): void {
    const { events, open } = this;
    const whole =
      open && (events.openAction || action.do === 'double_click') ? joined(open.action, action) : undefined;
    // The click that opened the chooser is part of choosing a file.
    const replaces = action.do === 'upload' && ['click', 'tap'].includes(open?.action.do ?? '');
    if (whole || replaces) {
      events.replace(whole ?? action, true);
      events.see(undefined);
    } else {
      this.closeAction();
      events.add(action);
      this.flow.run.traffic?.gaveInput();
    }
    this.open = { action: whole ?? action, passwordField: passwordField ?? (whole && open?.passwordField) };
    [this.hover, this.settled, this.actedMs] = [undefined, undefined, performance.now()];
    this.count++;
  }

  /** Only now is a password whole. */
  private closeAction(): void {
    const { open, events } = this;
    if (!open) return;
    const { action, passwordField } = open;
    const safe = passwordField === undefined ? action : events.withoutPassword(action, passwordField);
    if (safe !== action) events.replace(safe);
    this.announce(safe);
    this.open = undefined;
  }

  private announce(action: Action): void {
    if (!this.open || this.open.isAnnounced) return;
    this.open.isAnnounced = true;
    this.userLink.notify({
      kind: 'say',
      text: describeAction(storedAction(action, this.flow.run.placeholders)),
    });
  }
}
