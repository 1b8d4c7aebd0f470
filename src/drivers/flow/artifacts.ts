import { rm } from 'node:fs/promises';
import type { Artifacts } from '../../model/artifacts';
import { flowSize } from '../../model/flow';
import type { StepRun } from '../replay';
import { keyFramesOf } from './key-frames';
import type { FlowLog } from './log';
import { encodeVideo } from './video';

/** How long the video is to give each action, on average. */
const WATCHED_ACTION_MS = 900;
const MOST_SLOWDOWN = 8;

/** Of a flow that has ended at `endMs`. `filmed` is a video that its surface has made. */
export async function artifactsOf(
  { fixture, placeholders, context }: StepRun,
  log: FlowLog,
  endMs: number,
  filmed: { file: string; startMs: number } | undefined,
): Promise<Artifacts> {
  const startMs = filmed?.startMs ?? log.frames[0]?.timeMs ?? endMs;
  const since = (timeMs: number) => Math.round(timeMs - startMs);
  const frames = log.frames.map((frame) => ({ ...frame, timeMs: Math.max(since(frame.timeMs), 0) }));
  const ends = log.actions.map((action) => since(action.endMs));
  const keyFrames = keyFramesOf(frames, ends);
  const durationMs = Math.max(since(endMs), 1);
  const wanted = Math.round(((log.actions.length + 1) * WATCHED_ACTION_MS) / durationMs);
  const timing = {
    size: flowSize(fixture.metadata),
    durationMs,
    slowdown: Math.min(Math.max(wanted, 1), MOST_SLOWDOWN),
  };
  // A run whose peers have given up has a verdict, and so its video too.
  const signal = context.cancelled ?? context.signal;
  const video = await encodeVideo(frames, filmed?.file, timing, { ...context, signal });
  if (filmed) await rm(filmed.file, { force: true });
  return {
    ...timing,
    ...(typeof video === 'string' ? { noVideo: video } : { video }),
    keyFrames,
    actions: log.actions.map((action) => {
      const frame = keyFrames.findLastIndex(({ timeMs }) => timeMs <= since(action.endMs));
      return {
        ...action,
        timeMs: since(action.timeMs),
        endMs: since(action.endMs),
        frame: frame < 0 ? undefined : frame,
      };
    }),
    log: log.shownLines(placeholders).map((line) => ({ ...line, timeMs: since(line.timeMs) })),
  };
}
