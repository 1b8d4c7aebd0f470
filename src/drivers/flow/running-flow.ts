import { lastLines, messageOf } from '../../base/display';
import type { Place } from '../../base/source';
import { mapStrings } from '../../base/values';
import { compareTexts } from '../../compare/judge';
import { differsByCaret } from '../../compare/pictures';
import type { Action } from '../../model/action-schema';
import type { Exit } from '../../model/exit';
import { placeOfCommand } from '../../model/fixture';
import { runWith, type FlowFault, type Uncaught } from '../../model/run';
import type { Screenshot } from '../../model/screenshots';
import { describeEnding } from '../../os/supervise';
import { errored, type StepRun, type Stopped } from '../replay';
import { withoutSecrets } from '../tool';
import { artifactsOf } from './artifacts';
import { Background } from './background';
import { FlowLog, type Filming } from './log';
import { BLINK_MS } from './patience';
import type { OpenSurface, Outcome, Surface, View } from './surface';
import { MOVING, Waiter } from './waiter';

const LOG_LINES_SHOWN = 20;

/** How a screenshot may differ. */
export type Leeway = Omit<Screenshot, 'png'>;

interface Watched {
  view: View;
  /** When it last changed. */
  sinceMs: number;
  /** A caret has blinked since. That is no change, or a desktop would never stand still. */
  blinks?: boolean;
}

/** Starts the program of a flow on a surface, has `use` act there, and ends both. */
export async function withRunningFlow<Kind extends Surface, T>(
  run: StepRun,
  open: OpenSurface<Kind>,
  use: (flow: RunningFlow<Kind>) => Promise<T>,
): Promise<T | Stopped> {
  const { context, command, placeholders } = run;
  const [log, waiter] = [
    new FlowLog(context.onArtifacts !== undefined),
    new Waiter(context.signal, context.debug),
  ];
  let flow: RunningFlow<Kind> | undefined;
  let filming: Filming | undefined;
  try {
    const surface = await open({ run, log, waiter });
    const program = new Background(
      { ...command, env: { ...command.env, ...surface.variables } },
      { leftovers: { work: run.work }, onOutput: log.isKept ? log.addPrinted.bind(log) : undefined },
      context,
    );
    flow = new RunningFlow(run, surface, program, log, waiter);
    await flow.reach();
    filming = log.isKept ? await surface.film() : undefined;
    await surface.show();
    return await use(flow);
  } catch (error) {
    if (context.signal.aborted) return { kind: 'cancelled' };
    return errored(flow?.place ?? placeOfCommand(run.fixture), placeholders.restore(messageOf(error)));
  } finally {
    const [endMs, video] = [performance.now(), await filming?.stop()];
    await flow?.end();
    await run.traffic?.drain();
    if (filming) context.onArtifacts?.(await artifactsOf(run, log, endMs, video));
  }
}

/** What a replay and a recording of a flow both do. */
export class RunningFlow<Kind extends Surface = Surface> {
  /** What an error would now be about. */
  place: Place | undefined;
  /** How many of the uncaught errors know their action. */
  private blamed = 0;

  constructor(
    readonly run: StepRun,
    readonly surface: Kind,
    private readonly program: Background,
    readonly log: FlowLog,
    readonly waiter: Waiter,
  ) {
    waiter.isBusy = () => surface.isBusy() || program.isBusy;
  }

  /** Set if the program has ended by itself. It throws if something else has ended it. */
  get exit(): Exit | undefined {
    const { finished } = this.program;
    if (!finished) return undefined;
    if (finished.ending.kind === 'exited') return finished.ending.exit;
    throw new Error(`the program ${describeEnding(withoutSecrets(finished, this.run.placeholders))}`);
  }

  async reach(): Promise<void> {
    const { surface, run } = this;
    const deadline = performance.now() + run.timeoutMs;
    const outcome = await this.waiter.until(Infinity, async () => {
      const { exit } = this;
      if (exit) return `the program ${describeOwnEnd(exit)}, and did not ${surface.awaited}.`;
      if (await surface.isReached()) return true;
      const setBy = run.timeoutSetBy ?? '"timeoutMs" in retake.jsonc';
      return performance.now() < deadline
        ? undefined
        : `the program did not ${surface.awaited} within ${run.timeoutMs} ms. Correct its command, or raise ${setBy}.`;
    });
    if (typeof outcome === 'string') throw new Error(`${outcome} ${this.describeLog()}`);
  }

  /** `event` is the index that the action has in its fixture. */
  async perform(action: Action, patienceMs: number, event?: number): Promise<Outcome> {
    const { placeholders, traffic } = this.run;
    this.blameErrorsOn(this.log.actions.at(-1)?.event);
    const timeMs = performance.now();
    if (event !== undefined) this.log.actions.push({ event, timeMs, endMs: timeMs });
    traffic?.gaveInput(event);
    const expanded = mapStrings(action, (text) => placeholders.expand(text));
    const outcome = await this.surface.perform(expanded, patienceMs);
    return outcome.kind === 'failed' ? { ...this.restored(outcome), kind: 'failed' } : outcome;
  }

  /** Looks until `isAwaited`, or until the view has stood still for `patienceMs`. */
  async watch(
    patienceMs: number,
    isAwaited: (view: View) => boolean = () => false,
    leeway?: Leeway,
  ): Promise<Watched> {
    let seen: Watched = { view: await this.surface.look(), sinceMs: performance.now() };
    if (isAwaited(seen.view)) return seen;
    await this.waiter.until(patienceMs, async () => {
      const view = await this.surface.look();
      if (view.page === seen.view.page && view.png === seen.view.png) return undefined;
      const differs = !this.isSame(this.stored(seen.view), view, leeway);
      const blinks = differs && isBlink(seen.view, view, leeway);
      const moved = differs && !blinks;
      seen = moved ? { view, sinceMs: performance.now() } : { ...seen, view, blinks: blinks || seen.blinks };
      return isAwaited(view) || (moved ? MOVING : undefined);
    });
    return seen;
  }

  /** Whether the stored view is what is in sight, which was last seen as `live`, or becomes that as a caret blinks. */
  async stillShows(stored: Partial<View>, live: View, leeway?: Leeway): Promise<boolean> {
    const holds = (view: View) => this.isSame(stored, view, leeway);
    return (
      holds(live) ||
      (isBlink(stored, live, leeway) && holds((await this.watch(BLINK_MS, holds, leeway)).view))
    );
  }

  /** With placeholders. */
  stored(view: View): View {
    return view.png ? view : { page: this.run.placeholders.restore(view.page) };
  }

  /** As a verdict would judge it. */
  isSame(stored: Partial<View>, live: View, leeway?: Leeway): boolean {
    const runOf = ({ page, png }: Partial<View>) => [
      runWith(live.png ? { screenshots: [{ ...leeway, png }] } : { pages: [page ?? ''] }),
    ];
    return compareTexts(runOf(stored), runOf(this.stored(live)), this.run.rules).length === 0;
  }

  /** Ends the latest action in the artifacts, with a frame of what it led to. */
  async noteResult(failure?: FlowFault): Promise<void> {
    if (!this.log.isKept) return;
    this.log.addFrame(await this.surface.picture());
    const action = this.log.actions.at(-1);
    if (action)
      Object.assign(action, { endMs: performance.now(), failure: action.failure ?? failure?.reason });
  }

  /** Those so far. To be restored once the run is over. */
  uncaught(): Uncaught[] {
    this.blameErrorsOn(this.log.actions.at(-1)?.event);
    return [...this.surface.uncaught];
  }

  restored<T>(texts: T): T {
    return mapStrings(texts, (text) => this.run.placeholders.restore(text));
  }

  describeLog(): string {
    const tails = (['stdout', 'stderr'] as const).map((stream) =>
      lastLines(this.run.placeholders.restore(this.program.printed(stream)), LOG_LINES_SHOWN),
    );
    return tails.join('') === '' ? 'It has printed nothing.' : `Its log:${tails.join('')}`;
  }

  async end(): Promise<void> {
    await this.surface.leave();
    await this.program.stop();
    await this.surface.close();
  }

  private blameErrorsOn(event: number | undefined): void {
    for (const each of this.surface.uncaught.slice(this.blamed)) each.event = event;
    this.blamed = this.surface.uncaught.length;
  }
}

function isBlink({ png: first }: Partial<View>, { png: second }: View, leeway: Leeway | undefined): boolean {
  return first !== undefined && second !== undefined && differsByCaret(first, second, leeway?.ignore);
}

export function describeOwnEnd({ code, signal }: Exit): string {
  return signal === undefined ? `exited ${code ?? 0}` : `was ended by ${signal}`;
}
