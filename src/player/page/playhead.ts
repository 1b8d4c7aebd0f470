import type { Action, Timeline } from '../model';

export const SPEEDS = [0.5, 1, 2, 4, 8];

/** Where the player stands. Every part of the page follows it. */
export class Playhead {
  at = 0;
  speed = 1;
  /** It stands where the player put it on opening, so playing starts from the beginning. */
  atOpening = false;
  /** Several actions can share a moment, and this is the one that was chosen there. */
  private chosen: Action | undefined;
  private animation: number | undefined;
  private readonly followers: (() => void)[] = [];

  constructor(readonly timeline: Timeline) {}

  get playing(): boolean {
    return this.animation !== undefined;
  }

  get action(): Action | undefined {
    const { actions } = this.timeline;
    return this.chosen ?? actions[this.reached(actions, ({ at }) => at)];
  }

  get recordedMs(): number {
    const { steps } = this.timeline;
    const index = this.reached(steps, ([at]) => at);
    const [from, before] = steps[index] ?? [0, 0];
    const [until, after] = steps[index + 1] ?? [Infinity, before];
    return before + ((after - before) * (this.at - from)) / (until - from);
  }

  /** The index of the last of `items`, which are in order, that the playhead has reached; or -1. */
  reached<T>(items: readonly T[], atOf: (item: T) => number): number {
    let [low, high] = [0, items.length];
    while (low < high) {
      const middle = (low + high) >> 1;
      if (atOf(items[middle] as T) <= this.at) low = middle + 1;
      else high = middle;
    }
    return low - 1;
  }

  follow(follower: () => void): void {
    this.followers.push(follower);
  }

  seek(at: number): void {
    this.stop();
    this.atOpening = false;
    this.move(at);
  }

  choose(action: Action | undefined): void {
    if (!action) return;
    this.stop();
    this.atOpening = false;
    this.move(action.at, action);
  }

  /** To the event before or after. */
  step(direction: 1 | -1): void {
    const times = this.timeline.steps.map(([at]) => at);
    this.seek(
      direction === 1
        ? (times.find((at) => at > this.at) ?? this.at)
        : (times.findLast((at) => at < this.at) ?? 0),
    );
  }

  /** To the difference before or after, and round again at either end. */
  stepToDifference(direction: 1 | -1): void {
    const { actions } = this.timeline;
    const here = this.action ? actions.indexOf(this.action) : 0;
    const around = [...actions.slice(here + 1), ...actions.slice(0, here)];
    const isDifference = ({ kind }: Action) => kind === 'difference';
    this.choose(direction === 1 ? around.find(isDifference) : around.findLast(isDifference));
  }

  changeSpeed(speed: number | undefined): void {
    this.speed = speed ?? this.speed;
    this.move(this.at, this.chosen);
  }

  toggle(): void {
    if (this.playing) this.seek(this.at);
    else this.play();
  }

  private play(): void {
    let last = performance.now();
    const tick = () => {
      const now = performance.now();
      const at = this.at + (now - last) * this.speed;
      last = now;
      this.animation = at < this.timeline.duration ? requestAnimationFrame(tick) : undefined;
      this.move(at);
    };
    this.animation = requestAnimationFrame(tick);
    const goesOn = !this.atOpening && this.at < this.timeline.duration;
    this.atOpening = false;
    this.move(goesOn ? this.at : 0);
  }

  stop(): void {
    if (this.animation !== undefined) cancelAnimationFrame(this.animation);
    this.animation = undefined;
  }

  private move(at: number, chosen?: Action): void {
    this.at = Math.max(0, Math.min(this.timeline.duration, at));
    this.chosen = chosen;
    for (const follower of this.followers) follower();
  }
}
