import type { Action, Timeline } from '../model';

/** The actions that a cast or a video names as they happen. The title has the first command, and the screen has stderr. */
export function captionsOf({ actions }: Timeline): Action[] {
  return actions.filter(({ kind, at }) => kind !== 'stderr' && (kind !== 'start' || at > 0));
}
