import { decodeBytes, encodeBytes } from '../../base/bytes';
import { splitLines } from '../../base/lines';
import { mapStrings } from '../../base/values';
import { LEAST_CHANGE } from '../../compare/flow-shape';
import { changedShare } from '../../compare/pictures';
import type { Action } from '../../model/action-schema';
import type { Printed } from '../../model/channels';
import type { NewEvent } from '../../model/draft';
import { eventsOf, type EventOf } from '../../model/fixture';
import type { Placeholders } from '../../project/placeholders';
import { Passwords } from '../../record/passwords';
import type { Leeway, RunningFlow } from './running-flow';
import type { View } from './surface';

/** What was in sight once things had settled. */
export interface Sighting {
  view: View;
  sinceMs: number;
  /** Of a browser, beside its page. */
  picture?: Uint8Array;
  /** When recording again, the event that it takes the place of. */
  old?: EventOf<'screenshot'>;
  leeway?: Leeway;
  /** The action before it has changed nothing but the place of the pointer. */
  isIdle?: boolean;
}

interface Item {
  atMs: number;
  /** To be asked once the run is over, when all its secrets are known. */
  event(placeholders: Placeholders): Omit<NewEvent, 'time_ms'> | undefined;
}

/** The keys of an action whose values are Retake's own words. */
const OWN_WORDS = ['do', 'role', 'key', 'modifiers', 'answer'];

/** The events of a flow that is being recorded: each action, a view wherever that changed, and one at the end. */
export class FlowEvents {
  readonly pictures = new Map<string, Uint8Array>();
  readonly passwords: Passwords;
  private readonly startedMs = performance.now();
  private endedMs = this.startedMs;
  private readonly items: Item[] = [];
  private readonly views: View[] = [];
  /** The latest action, while it may still be changed. */
  private last: { item: Item; action: Action } | undefined;
  /** What was in sight before that action, and since. */
  private before: Sighting | undefined;
  private latest: Sighting | undefined;
  private actionsSinceView = 0;

  constructor(private readonly flow: RunningFlow) {
    const { traffic, placeholders, project } = flow.run;
    this.passwords = new Passwords(placeholders, project.config.plainPrompts);
    traffic?.listen((entry) => this.items.push({ atMs: entry.atMs, event: () => entry.event() }));
  }

  get elapsedMs(): number {
    return this.endedMs - this.startedMs;
  }

  /** Each wait of a replay has a limit of its own, so the length of a flow is no reason to raise one. */
  get waitedMs(): number {
    return this.elapsedMs;
  }

  /** The latest action, unless a call has followed it. */
  get openAction(): Action | undefined {
    return this.last?.item === this.items.at(-1) ? this.last?.action : undefined;
  }

  /** What is in sight since the latest action. Undefined: that is not known. */
  see(sighting: Sighting | undefined): void {
    this.latest = sighting;
  }

  /** Ends the action before it. Unless `isStored`, its texts are still to get their placeholders. */
  add(action: Action, isStored = false): void {
    this.storeView();
    const entry = { item: { atMs: performance.now(), event }, action: { ...action, redraws: undefined } };
    function event(placeholders: Placeholders): ReturnType<Item['event']> {
      return { kind: 'action', data: isStored ? entry.action : storedAction(entry.action, placeholders) };
    }
    this.items.push(entry.item);
    this.last = entry;
    this.actionsSinceView++;
  }

  /** For an action that turns out to be another, or to go on. With none, it is taken back. */
  replace(action: Action | undefined, goesOn = false): void {
    const { last } = this;
    if (!last) return;
    if (action) {
      if (goesOn && this.openAction) last.item.atMs = performance.now();
      last.action = action;
    } else {
      this.items.splice(this.items.indexOf(last.item), 1);
      this.last = undefined;
      this.actionsSinceView--;
    }
  }

  /** `action`, which typed into the password field of this name, as it may be stored. */
  withoutPassword(action: Action, field: string): Action {
    const { value } = action;
    if (typeof value !== 'string' || !this.passwords.mayBeAskedBy(field)) return action;
    const hide = (line: string) =>
      /^\$\{secret\.\w+\}$/.test(line) ? line : decodeBytes(this.passwords.placeholderFor(encodeBytes(line)));
    // The end of a line is the Enter key, which a replay has to press too.
    return { ...action, value: value.replace(/[^\r\n]+/g, hide) };
  }

  end(): void {
    this.storeView(true);
    this.endedMs = performance.now();
    const [uncaught, seen] = [this.flow.uncaught(), new Set<string>()];
    for (const { message } of uncaught.filter((each) => seen.size < seen.add(each.message).size))
      this.items.push({
        atMs: this.endedMs,
        event: (placeholders) => ({ kind: 'uncaught', data: { message: placeholders.restore(message) } }),
      });
  }

  events(placeholders: Placeholders): NewEvent[] {
    let time_ms = 0;
    return this.items.flatMap((item) => {
      const event = item.event(placeholders);
      time_ms = Math.max(time_ms, Math.round(item.atMs - this.startedMs));
      return event ? { time_ms, ...event } : [];
    });
  }

  printed(placeholders: Placeholders): Printed {
    const pages = this.views.flatMap(({ page }) => (page === undefined ? [] : placeholders.restore(page)));
    return { stdout: '', stderr: '', pages };
  }

  /** A later view shows that an action changed nothing. The last action has none, so it gets its own. */
  private storeView(isLast = false): void {
    const { latest, before, last, flow } = this;
    // An action that was over before anything could be seen leaves it open what the next one changes.
    [this.before, this.latest] = [latest, undefined];
    if (!latest) return;
    let { view } = latest;
    const shown = this.views.at(-1);
    if (shown && (latest.isIdle || flow.isSame(flow.stored(shown), view, latest.leeway))) {
      const hasRedrawn =
        before?.picture && latest.picture && changedShare(before.picture, latest.picture) >= LEAST_CHANGE;
      if (last && hasRedrawn && last.action.do !== 'wait') last.action = { ...last.action, redraws: true };
      if (!isLast || this.actionsSinceView === 0) return;
      view = shown;
    }
    this.actionsSinceView = 0;
    this.views.push(view);
    const data = view.png && this.storePicture(view.png, latest.old);
    this.items.push({
      atMs: latest.sinceMs,
      event: (placeholders) =>
        data
          ? { kind: 'screenshot', data }
          : { kind: 'page', data: { lines: splitLines(placeholders.restore(view.page ?? '')) } },
    });
  }

  private storePicture(png: Uint8Array, old: EventOf<'screenshot'> | undefined): object {
    const { fixture } = this.flow.run;
    const taken = [
      ...this.pictures.keys(),
      ...eventsOf(fixture, 'screenshot').map(({ data }) => data.file),
      ...(fixture.source.companions?.files ?? []).map(({ path }) => path.replace(/^.*[\\/]/, '')),
    ];
    let number = this.pictures.size + 1;
    while (taken.includes(`${number}.png`)) number++;
    const data = old?.data ?? { file: `${number}.png` };
    this.pictures.set(data.file, png);
    return data;
  }
}

export function storedAction(action: Action, placeholders: Placeholders): Action {
  const entries = Object.entries(action).map(([key, value]) => [
    key,
    OWN_WORDS.includes(key) ? value : mapStrings(value, (text) => placeholders.restore(text)),
  ]);
  return Object.fromEntries(entries) as Action;
}
