import { randomUUID } from 'node:crypto';
import path from 'node:path';
import { flowSize } from '../../model/flow';
import { statOf } from '../../os/disk';
import { Background } from '../flow/background';
import type { Filming } from '../flow/log';
import type { SurfaceSite } from '../flow/surface';
import { ffmpegOfWorker } from '../flow/video';

const START_MS = 20_000;

/** Has ffmpeg film a display. Where it cannot, the frames that were looked at are the video. */
export async function filmDisplay(
  variables: { DISPLAY: string },
  { run, waiter }: SurfaceSite,
): Promise<Filming> {
  const context = { ...run.context, signal: run.context.cancelled ?? run.context.signal };
  const ffmpeg = await ffmpegOfWorker(context);
  if ('lack' in ffmpeg) return { stop: () => Promise.resolve(undefined) };
  const { width, height } = flowSize(run.fixture.metadata);
  const file = path.join(context.scratch, `${randomUUID()}.mkv`);
  const args = [
    ...['-nostdin', '-hide_banner', '-nostats', '-probesize', '32', '-f', 'x11grab', '-framerate', '30'],
    ...['-video_size', `${width}x${height}`, '-i', variables.DISPLAY, '-c:v', 'mjpeg', '-q:v', '2', file],
  ];
  const command = {
    executable: ffmpeg.executable,
    args,
    cwd: context.scratch,
    env: { ...process.env, ...variables },
  };
  const grabber = new Background(command, { onOutput: () => undefined }, context);
  // It names the instant of its first frame.
  const started = await waiter
    .until(
      START_MS,
      () => /start: ([\d.]+).*Output #0/s.exec(grabber.printed('stderr'))?.[1] ?? grabber.finished,
    )
    .catch(() => undefined);
  const startMs =
    typeof started === 'string' ? performance.now() - (Date.now() - Number(started) * 1000) : undefined;
  return {
    async stop() {
      await grabber.stop();
      return startMs !== undefined && statOf(file)?.size ? { file, startMs } : undefined;
    },
  };
}
