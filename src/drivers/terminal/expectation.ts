import { stripVTControlCharacters } from 'node:util';
import { compilePattern } from '../../base/patterns';
import { REPLAY_BUDGET_MS, withinBudget } from '../../compare/budget';
import { compareTexts } from '../../compare/judge';
import type { Rules } from '../../compare/rules';
import { runWith } from '../../model/run';
import type { EventData } from '../../model/schema';
import { awaitedText } from '../../model/terminal';
import type { Screen } from './render';

/** Enough for a whole turn of any spinner. */
const FRAMES_KEPT = 64;

/** One recorded screen, against the frames that a program draws on its way there. */
export class Expectation {
  /** The last frame that was as expected. */
  match: Screen | undefined;
  /** The latest frames by their text, the last one last, each with how often it has come. */
  private readonly frames = new Map<string, { screen: Screen; distance: number; count: number }>();
  private last: string | undefined;

  constructor(
    private readonly expected: string,
    private readonly rules: Rules,
    /** A screen's text as the fixture would store it. */
    private readonly stored: (text: string) => string,
  ) {}

  isMetBy(screen: Screen): boolean {
    const frame = this.frames.get(screen.text) ?? { screen, distance: this.distanceTo(screen), count: 0 };
    if (screen.text !== this.last) {
      this.last = screen.text;
      frame.count++;
      this.frames.delete(screen.text);
      this.frames.set(screen.text, frame);
      const [oldest = ''] = this.frames.keys();
      if (this.frames.size > FRAMES_KEPT) this.frames.delete(oldest);
    }
    if (frame.distance === 0) this.match = screen;
    return frame.distance === 0;
  }

  /** Of an animation, the frame most like the recorded one, so that its phase is never a difference. */
  nearestTo(current: Screen): Screen {
    const circling = [...this.frames.values()].filter(({ count }) => count > 2);
    if (!circling.some(({ screen }) => screen.text === current.text)) return current;
    circling.sort((a, b) => a.distance - b.distance || (a.screen.text < b.screen.text ? -1 : 1));
    return circling[0]?.screen ?? current;
  }

  /** How many characters differ, roughly. */
  private distanceTo({ text }: Screen): number {
    const showing = (screen: string) => runWith({ screens: [screen] });
    const hunks = compareTexts([showing(this.expected)], [showing(this.stored(text))], this.rules);
    return hunks.reduce(
      (sum, { removed, added }) => sum + 1 + differing(removed.join(''), added.join('')),
      0,
    );
  }
}

/** Screens have no trailing blanks, so those at the end of a text to wait for may be missing. */
export function waitTest(data: EventData<'wait'>): (screen: string) => boolean {
  const [text, { pattern }] = [awaitedText(data), data];
  const wanted = pattern === undefined ? undefined : compilePattern(pattern, 'm');
  return (screen) => {
    const plain = stripVTControlCharacters(screen);
    if (wanted) return withinBudget(REPLAY_BUDGET_MS, () => wanted.test(plain));
    return plain.includes(text) || plain.includes(`${text.replace(/ +$/, '')}\n`);
  };
}

/** The characters that one text has more of than the other. */
function differing(first: string, second: string): number {
  const surplus = new Map<string, number>();
  for (const character of first) surplus.set(character, (surplus.get(character) ?? 0) + 1);
  for (const character of second) surplus.set(character, (surplus.get(character) ?? 0) - 1);
  return [...surplus.values()].reduce((sum, count) => sum + Math.abs(count), 0);
}
