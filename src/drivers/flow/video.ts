import { readFile, writeFile } from 'node:fs/promises';
import path from 'node:path';
import { lastLines } from '../../base/display';
import type { Artifacts, Frame, Video } from '../../model/artifacts';
import type { ProcessContext } from '../../os/context';
import { FFMPEG_SOURCES, probeFfmpeg, type ProbedFfmpeg } from '../../os/ffmpeg';
import { withScratchFolder } from '../../os/scratch';
import { succeeded, supervise } from '../../os/supervise';

const FRAMES_PER_SECOND = 15;
/** The last frame stays, so that it can be seen. */
const HELD_SECONDS = 1;

/** Those that both browsers and VS Code play, the better first. */
const ENCODERS = [
  { name: 'libx264', type: 'mp4', options: ['-crf', '23', '-preset', 'veryfast', '-movflags', '+faststart'] },
  { name: 'libvpx', type: 'webm', options: ['-crf', '10', '-b:v', '2M', '-deadline', 'realtime'] },
] as const;

let probed: ProbedFfmpeg | undefined;

export async function ffmpegOfWorker(context: ProcessContext): Promise<ProbedFfmpeg> {
  const found = probed ?? (await probeFfmpeg(context));
  if (!('lack' in found)) probed = found;
  return found;
}

/** From the frames, or from `filmed`, which is the file of a video that runs in real time. A string says why there is none. */
export async function encodeVideo(
  frames: readonly Frame[],
  filmed: string | undefined,
  { size, durationMs, slowdown }: Pick<Artifacts, 'size' | 'durationMs' | 'slowdown'>,
  context: ProcessContext,
): Promise<Video | string> {
  const last = frames.at(-1);
  if (!last) return 'nothing was shown.';
  const ffmpeg = await ffmpegOfWorker(context);
  if ('lack' in ffmpeg) return ffmpeg.lack;
  const encoder = ENCODERS.find(({ name }) => ffmpeg.codecs.includes(name));
  if (!encoder)
    return `${ffmpeg.executable} has neither libx264 nor libvpx. Install one that has, such as ${FFMPEG_SOURCES}.`;
  return withScratchFolder(context, async (cwd) => {
    const input = filmed === undefined ? await writeFrames(frames, durationMs, cwd) : ['-i', filmed];
    await writeFile(path.join(cwd, 'last.png'), last.png);
    const even = (pixels: number) => pixels + (pixels % 2);
    const scale = `scale=${even(size.width)}:${even(size.height)}`;
    const secondsOf = (timeMs: number) => (timeMs * slowdown) / 1000;
    // A display is filmed only so often, and may miss its last change. So the last frame is laid over the end.
    const filters = [
      `[0]setpts=${slowdown}*(PTS-STARTPTS),${scale},format=yuv420p,fps=${FRAMES_PER_SECOND},tpad=stop_mode=clone:stop=-1[film]`,
      `[1]${scale}[last]`,
      `[film][last]overlay=enable='gte(t,${secondsOf(last.timeMs) - 0.5 / FRAMES_PER_SECOND})'`,
    ];
    const file = `video.${encoder.type}`;
    const args = [
      ...['-nostdin', '-loglevel', 'error', ...input, '-i', 'last.png'],
      ...['-filter_complex', filters.join(';'), '-t', String(secondsOf(durationMs) + HELD_SECONDS)],
      ...['-c:v', encoder.name, ...encoder.options, '-g', String(FRAMES_PER_SECOND), file],
    ];
    const finished = await supervise(
      { executable: ffmpeg.executable, args, cwd, env: process.env },
      {},
      context,
    );
    if (!succeeded(finished)) return `ffmpeg failed:${lastLines(finished.stderr, 5)}`;
    return { type: encoder.type, bytes: await readFile(path.join(cwd, file)) };
  });
}

/** Returns the arguments that have ffmpeg read them. */
async function writeFrames(frames: readonly Frame[], durationMs: number, folder: string): Promise<string[]> {
  // Without a rate, ffmpeg rounds the times of pictures to 40 ms.
  const entry = (index: number) => `file ${index}.png\noption framerate 1000\n`;
  let list = '';
  for (const [index, { timeMs, png }] of frames.entries()) {
    await writeFile(path.join(folder, `${index}.png`), png);
    const shownMs = (frames[index + 1]?.timeMs ?? durationMs) - timeMs;
    list += `${entry(index)}duration ${Math.max(shownMs, 1) / 1000}\n`;
  }
  // The last entry's duration is not used.
  await writeFile(path.join(folder, 'frames.txt'), list + entry(frames.length - 1));
  return ['-reinit_filter', '0', '-f', 'concat', '-safe', '0', '-i', 'frames.txt'];
}
