import { distance } from 'fastest-levenshtein';
import { excerpt } from '../../base/display';
import type { Action, Target } from '../../model/action-schema';
import { describeTarget, flowSize } from '../../model/flow';
import { UTF8_LOCALE } from '../../os/platform';
import { describeEnding, succeeded, supervise } from '../../os/supervise';
import type { Outcome, SurfaceSite } from '../flow/surface';
import { keysymsOf } from './keys';

interface Window {
  title: string;
  x: number;
  y: number;
  width: number;
  height: number;
}

type Failure = Extract<Outcome, { kind: 'failed' }>;
type Point = [x: number, y: number];

/** Where on the screen an action starts and ends. With no `start`, it is where the pointer was. */
interface Aim {
  start?: Point;
  end?: Point;
}

const BUTTONS = { left: '1', right: '3', up: '4', down: '5', leftwards: '6', rightwards: '7' };
/** Of `dx` and `dy`, for each click of the wheel. */
const WHEEL_PIXELS = 100;
const DRAG_MOVES = 5;
const WINDOWS_SHOWN = 5;
/** A character that the keyboard lacks is bound to a key only while that is held, and the program has to look it up meanwhile. */
const FOREIGN_KEY_MS = 400;

/** The pointer and the keys of a display. With no window manager, keys go to the window under the pointer. */
export class Xdotool {
  private hasPointed = false;

  constructor(
    private readonly executable: string,
    private readonly variables: Record<string, string>,
    private readonly site: SurfaceSite,
  ) {}

  /** Moves the pointer to where the action starts. */
  async aim(action: Action, patienceMs: number): Promise<Aim | Failure> {
    const start = await this.pointOf(action, patienceMs);
    if (start && 'kind' in start) return start;
    const end = action.to && (await this.pointOf({ window: action.window, ...action.to }, patienceMs));
    if (end && 'kind' in end) return end;
    if (start) await this.call(moveTo(start), '');
    this.hasPointed ||= start !== undefined;
    return { start, end };
  }

  /** The clicks or keys of an action that has been aimed. */
  async give(action: Action, { start, end }: Aim): Promise<void> {
    if (action.do === 'type') return this.type(String(action.value));
    const held = (action.modifiers ?? []).map(keysymsOf).join('+');
    const commands = commandsFor(action, start, end);
    await this.call(held ? ['keydown', held, ...commands, 'keyup', held] : commands, '');
  }

  /** On xdotool's stdin, the text is in no list of processes. */
  private async type(text: string): Promise<void> {
    for (const [part, foreign] of text.matchAll(/\p{ASCII}+|(\P{ASCII})/gu))
      if (foreign) await this.call(['-'], `key --delay ${FOREIGN_KEY_MS} ${keysymsOf(foreign)}\n`);
      else await this.call(['type', '--file', '-'], part);
  }

  /** On the screen. An action with no point has the pointer stay, unless it names a window or none has been pointed at. */
  private async pointOf(target: Target, patienceMs: number): Promise<Point | Failure | undefined> {
    const { window: title, x, y = 0 } = target;
    const screen = { x: 0, y: 0, ...flowSize(this.site.run.fixture.metadata) };
    const window =
      title === undefined
        ? x === undefined && !this.hasPointed && (await this.windows())[0]
        : await this.findWindow(title, patienceMs);
    if (window && 'kind' in window) return window;
    if (x === undefined)
      return window ? [window.x + (window.width >> 1), window.y + (window.height >> 1)] : undefined;
    const area = window ? window : screen;
    if (x < area.width && y < area.height) return [area.x + x, area.y + y];
    const size = `${area.width} by ${area.height} pixels`;
    if (!window) throw new Error(`the point ${x},${y} is outside the screen, which is ${size}. Correct it.`);
    return {
      kind: 'failed',
      reason: `now has no point ${x},${y} in ${describeTarget({ window: title })}, which is ${size}`,
    };
  }

  private async findWindow(title: string, patienceMs: number): Promise<Window | Failure> {
    let all: Window[] = [];
    const named = () => all.filter((each) => each.title === title);
    const found = await this.site.waiter.until(patienceMs, async () => {
      all = await this.windows();
      return named().length === 1 ? named()[0] : undefined;
    });
    if (found) return found;
    const subject = excerpt(describeTarget({ window: title }));
    if (named().length > 1)
      return {
        kind: 'failed',
        reason: `now has ${named().length} of ${subject}, where the action needs one`,
      };
    const nearest = all
      .toSorted((a, b) => distance(a.title, title) - distance(b.title, title))
      .slice(0, WINDOWS_SHOWN);
    const lines = nearest.map((each) => `\n  ${excerpt(describeTarget({ window: each.title }))}`).join('');
    return {
      kind: 'failed',
      reason: `now has no ${subject}`,
      detail: lines ? `The nearest are:${lines}` : 'No window is open.',
    };
  }

  async wait({ window: title = '', gone }: Action, patienceMs: number): Promise<Failure | undefined> {
    if (!gone) {
      const window = await this.findWindow(title, patienceMs);
      return 'kind' in window ? window : undefined;
    }
    const isGone = async () => (await this.windows()).every((each) => each.title !== title);
    if (await this.site.waiter.holds(patienceMs, isGone)) return undefined;
    return { kind: 'failed', reason: `still shows ${excerpt(describeTarget({ window: title }))}` };
  }

  /** Those in sight that have a title. */
  private async windows(): Promise<Window[]> {
    const search = ['search', '--maxdepth', '1', '--onlyvisible', '--name', '.'];
    const ids = (await this.call(search, '', true)).match(/\d+/g) ?? [];
    const windows: Window[] = [];
    for (const id of ids) {
      const said = await this.call(['getwindowgeometry', '--shell', id, 'getwindowname', id], '', true);
      const [, x, y, width, height, title] =
        /X=(-?\d+)\nY=(-?\d+)\nWIDTH=(\d+)\nHEIGHT=(\d+)\n.*?\n(.*)\n$/s.exec(said) ?? [];
      if (title !== undefined)
        windows.push({ title, x: Number(x), y: Number(y), width: Number(width), height: Number(height) });
    }
    return windows;
  }

  /** A search that finds nothing fails, and so does a question about a window that has just closed. Those `mayFail`. */
  private async call(args: string[], input: string, mayFail = false): Promise<string> {
    const { context, timeoutMs } = this.site.run;
    const env = { ...this.variables, LANG: UTF8_LOCALE };
    const command = { executable: this.executable, args, cwd: context.scratch, env };
    const finished = await supervise(command, { timeoutMs, input: Buffer.from(input) }, context);
    const [, unknown] = /No such key name '(.*)'/.exec(finished.stderr) ?? [];
    if (unknown !== undefined)
      throw new Error(`"${excerpt(unknown)}" is not a key. Use a name such as "Enter" or "Control+A".`);
    if (succeeded(finished) || (mayFail && finished.ending.kind === 'exited')) return finished.stdout;
    throw new Error(`xdotool ${describeEnding(finished)}`);
  }
}

function moveTo([x, y]: Point): string[] {
  return ['mousemove', '--', String(Math.round(x)), String(Math.round(y))];
}

/** What follows the move to the action's point. */
function commandsFor(action: Action, [x, y] = [0, 0], [toX, toY] = [x, y]): string[] {
  const { dx = 0, dy = 0, key = '' } = action;
  const clicks = (button: string, count = 1) => ['click', '--repeat', String(count), '--delay', '20', button];
  const wheel = (pixels: number, back: string, forth: string) =>
    pixels === 0 ? [] : clicks(pixels < 0 ? back : forth, Math.ceil(Math.abs(pixels) / WHEEL_PIXELS));
  switch (action.do) {
    case 'click':
      return clicks(BUTTONS.left);
    case 'double_click':
      return clicks(BUTTONS.left, 2);
    case 'right_click':
      return clicks(BUTTONS.right);
    case 'drag': {
      const shares = Array.from({ length: DRAG_MOVES }, (_, move) => (move + 1) / DRAG_MOVES);
      const moves = shares.flatMap((done) => moveTo([x + (toX - x) * done, y + (toY - y) * done]));
      return ['mousedown', BUTTONS.left, ...moves, 'mouseup', BUTTONS.left];
    }
    case 'scroll':
      return [...wheel(dy, BUTTONS.up, BUTTONS.down), ...wheel(dx, BUTTONS.leftwards, BUTTONS.rightwards)];

    case 'press':
      return ['key', ...(/\P{ASCII}/u.test(key) ? ['--delay', String(FOREIGN_KEY_MS)] : []), keysymsOf(key)];
    default:
      return [];
  }
}
