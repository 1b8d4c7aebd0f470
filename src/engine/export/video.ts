import { mkdtempSync } from 'node:fs';
import { readFile, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { lastLines } from '../../base/display';
import { removeFolder } from '../../os/scratch';
import { succeeded, supervise } from '../../os/supervise';
import { FRAMES_PER_SECOND, videoFramesOf } from '../../player/export/film';
import type { Timeline } from '../../player/model';
import { findFfmpeg } from './ffmpeg';

const QUALITY = {
  libx264: ['-crf', '18', '-preset', 'veryfast', '-tune', 'stillimage'],
  mpeg4: ['-q:v', '2'],
};

/** The bytes of an MP4, or why there is none. */
export async function encodeVideo(timeline: Timeline, signal: AbortSignal): Promise<Buffer | string> {
  const scratch = mkdtempSync(path.join(tmpdir(), 'retake-'));
  try {
    const context = { signal, scratch, onGroup: () => undefined };
    const ffmpeg = await findFfmpeg(context);
    if ('lack' in ffmpeg) return `MP4 needs ffmpeg, and ${ffmpeg.lack}`;
    let count = 0;
    for (const picture of videoFramesOf(timeline)) {
      if (signal.aborted) break;
      await writeFile(path.join(scratch, `${count++}.svg`), picture);
    }
    const args = [
      ...['-nostdin', '-loglevel', 'error', '-protocol_whitelist', 'file'],
      ...['-framerate', String(FRAMES_PER_SECOND), '-i', '%d.svg'],
      ...['-c:v', ffmpeg.encoder, ...QUALITY[ffmpeg.encoder], '-pix_fmt', 'yuv420p'],
      ...['-movflags', '+faststart', 'video.mp4'],
    ];
    const command = { executable: ffmpeg.executable, args, cwd: scratch, env: process.env };
    const finished = await supervise(command, {}, context);
    if (succeeded(finished)) return await readFile(path.join(scratch, 'video.mp4'));
    return `ffmpeg failed. Export another format, or fix what it says:${lastLines(finished.stderr, 5)}`;
  } finally {
    removeFolder(scratch);
  }
}
