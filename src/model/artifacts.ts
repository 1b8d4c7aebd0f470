import type { PixelSize } from './flow';

/** The player, in the folder of a flow's artifacts. */
export const PAGE_NAME = 'player.html';

export const MOST_KEY_FRAMES = 15;

/** What shows a person that a flow was really driven. It is of one replay, and never part of a fixture. Its texts are fit to show. */
export interface Artifacts {
  size: PixelSize;
  /** All times count from the start of the pictures. */
  durationMs: number;
  /** A replay is too quick to watch, so the video takes this many times as long. */
  slowdown: number;
  video?: Video;
  /** If there is none: why, with the remedy. */
  noVideo?: string;
  keyFrames: KeyFrame[];
  actions: PerformedAction[];
  log: LogLine[];
}

export interface Video {
  type: 'mp4' | 'webm';
  bytes: Uint8Array;
}

export interface Frame {
  timeMs: number;
  png: Uint8Array;
}

export interface KeyFrame extends Frame {
  /** The share of its pixels that differ from the frame before, from 0 to 1. */
  change: number;
}

export interface PerformedAction {
  /** The index of its event. */
  event: number;
  timeMs: number;
  /** When what it led to had been seen. */
  endMs: number;
  /** The index of the last key frame up to then. */
  frame?: number;
  failure?: string;
}

export interface LogLine {
  /** Below 0 for what the program printed as it started. */
  timeMs: number;
  source: 'console' | 'server' | 'network';
  text: string;
  isError?: boolean;
}

/** Where in the video a moment of the replay is. */
export function videoTimeOf({ slowdown }: Pick<Artifacts, 'slowdown'>, timeMs: number): number {
  return Math.max(timeMs, 0) * slowdown;
}
