import { stripVTControlCharacters } from 'node:util';
import { encodeBytes } from '../../../base/bytes';
import { splitLines } from '../../../base/lines';
import type { Rules } from '../../../compare/rules';
import { findErased } from '../../../compare/terminal-shape';
import type { Printed } from '../../../model/channels';
import { storedContent, type NewEvent } from '../../../model/draft';
import { readContinuation, storeScreen } from '../../../model/terminal-screens';
import type { Entry } from '../../../peers/log';
import { TYPED_SECRET, type Placeholders } from '../../../project/placeholders';
import { SHORTEST_BROKEN } from '../../../secrets/guard';
import { findWrapped, occurrences } from '../../../secrets/wrapped';
import type { Screen } from '../render';
import type { Tty } from '../tty';

/** Keys that make one event. Its time is that of the last, so the time up to the next screen is the program's own. */
export interface TypedKeys {
  kind: 'step';
  timeMs: number;
  text: string;
  ahead: boolean;
}

type Item =
  | TypedKeys
  | { kind: 'screen'; timeMs: number; screen: Screen }
  | { kind: 'event'; event: NewEvent }
  | { kind: 'traffic'; timeMs: number; entry: Entry };

/** What happens in a terminal session. */
export class TerminalLog {
  /** Time up to an input that was spent waiting for it. A replay does not spend it. */
  waitedMs = 0;
  private leaves: string[] = [];
  private readonly items: Item[] = [];
  private readonly retouches: ((screen: Screen) => Screen)[] = [];

  constructor(
    private readonly tty: Tty,
    private readonly rules: Rules,
  ) {}

  get elapsedMs(): number {
    return this.tty.elapsedMs;
  }

  isLast(step: TypedKeys): boolean {
    return this.items.at(-1) === step;
  }

  addScreen(screen: Screen): void {
    const timeMs = Math.round(Math.max(this.tty.lastOutputMs, this.tty.lastInputMs));
    this.items.push({
      kind: 'screen',
      timeMs,
      screen: this.retouches.reduce((each, retouch) => retouch(each), screen),
    });
  }

  /** The screen at exit. */
  addEnd(): void {
    const { emulator, pty } = this.tty;
    this.addScreen(emulator.screen());
    this.leaves = emulator.states(pty.lastLineMode);
  }

  /** Takes back a screen whose input never came, since the next input or the exit brings its own. */
  dropLastScreen(): void {
    const last = this.items.findLastIndex(({ kind }) => kind !== 'traffic');
    if (this.items[last]?.kind === 'screen') this.items.splice(last, 1);
  }

  /** Applies to the screens from now on. */
  addRetouch(retouch: (screen: Screen) => Screen): void {
    this.retouches.push(retouch);
  }

  addStep(ahead: boolean): TypedKeys {
    const step: TypedKeys = { kind: 'step', timeMs: Math.round(this.elapsedMs), text: '', ahead };
    this.items.push(step);
    return step;
  }

  addEvent(kind: string, data: object): NewEvent {
    const event = { time_ms: Math.round(this.elapsedMs), kind, data };
    this.items.push({ kind: 'event', event });
    return event;
  }

  addTraffic(entry: Entry): void {
    const timeMs = Math.max(0, Math.round(entry.atMs - (performance.now() - this.elapsedMs)));
    this.items.push({ kind: 'traffic', timeMs, entry });
  }

  /** The program ended with input unread, so a replay must not hold that against it. */
  excuseLastInput(): void {
    const last = this.items.findLast(
      (item) => item.kind === 'step' || (item.kind === 'event' && item.event.kind === 'stdin'),
    );
    if (last?.kind === 'step') last.ahead = true;
    if (last?.kind === 'event') last.event.data = { ...last.event.data, ahead: true };
  }

  /** Whether a screen breaks a typed password across rows, where no placeholder can stand for it. */
  breaksPassword(placeholders: Placeholders): boolean {
    const spellings = placeholders.redactor
      .spellings()
      .filter(
        (each) =>
          each.length >= SHORTEST_BROKEN && placeholders.redactor.hide(each).includes(`.${TYPED_SECRET}`),
      );
    const find = (text: string) => spellings.flatMap((spelling) => occurrences(text, spelling, ''));
    return (
      spellings.length > 0 &&
      this.items.some(
        (item) =>
          item.kind === 'screen' &&
          findWrapped(stripVTControlCharacters(placeholders.restore(item.screen.text)), undefined, find)
            .length > 0,
      )
    );
  }

  printed(placeholders: Placeholders): Printed {
    return {
      stdout: '',
      stderr: '',
      screens: this.storedScreens(placeholders).map(({ lines = [] }) => lines.join('')),
    };
  }

  /** Values become placeholders only now, since a password or a credential may be known only after it was shown. */
  events(placeholders: Placeholders): NewEvent[] {
    const typed = placeholders
      .restoreAcross(this.items.flatMap((item) => (item.kind === 'step' ? [encodeBytes(item.text)] : [])))
      .values();
    const screens = this.storedScreens(placeholders).values();
    return this.items.flatMap((item): NewEvent[] => {
      if (item.kind === 'event') return [item.event];
      const time_ms = item.timeMs;
      if (item.kind === 'traffic') {
        const event = item.entry.event();
        return event ? [{ time_ms, ...event }] : [];
      }
      if (item.kind === 'screen') return [{ time_ms, kind: 'screen', data: screens.next().value ?? {} }];
      const text = typed.next().value ?? '';
      const data = {
        ...(text.isWellFormed() ? { text } : storedContent(text)),
        ahead: item.ahead || undefined,
      };
      return [{ time_ms, kind: 'stdin', data }];
    });
  }

  /** The last also tells what the screens do not. */
  private storedScreens(placeholders: Placeholders): { lines?: string[] }[] {
    let before = '';
    const screens = this.items.flatMap((item) => {
      if (item.kind !== 'screen') return [];
      const {
        cursor: [row, column],
        alternate,
      } = item.screen;
      const whole = placeholders.restore(item.screen.text);
      const { text, shared } = storeScreen(alternate ? '' : before, whole, row);
      if (!alternate) before = whole;
      // The cursor counts the stored lines, so that it stays true when an earlier screen changes.
      const cursor = [row - shared + (readContinuation(text) ? 1 : 0), column];
      return { lines: splitLines(text), cursor, alternate: alternate || undefined };
    });
    const texts = screens.map(({ lines }) => lines.join(''));
    const erased = findErased(
      placeholders.restore(this.tty.emulator.allDrawn()),
      texts.map((text) => readContinuation(text)?.rest ?? text),
      this.rules,
    ).map(({ name }) => name);
    const unlessEmpty = (list: string[]) => (list.length > 0 ? list : undefined);
    const ending = { leaves: unlessEmpty(this.leaves), erased: unlessEmpty(erased.sort()) };
    return [...screens.slice(0, -1), { ...screens.at(-1), ...ending }];
  }
}
