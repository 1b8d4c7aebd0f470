import type { RunContext } from '../../drivers/replay';
import { FFMPEG_SOURCES, probeFfmpeg } from '../../os/ffmpeg';

export type Ffmpeg = { executable: string; encoder: 'libx264' | 'mpeg4' } | { lack: string };

/** One that can draw an SVG, which is what a video is made from; or what is lacking, with the remedy. */
export async function findFfmpeg(context: RunContext): Promise<Ffmpeg> {
  const ffmpeg = await probeFfmpeg(context);
  if ('lack' in ffmpeg) return ffmpeg;
  const { executable, codecs } = ffmpeg;
  if (!codecs.includes('librsvg'))
    return {
      lack: `${executable} was built without librsvg. Install one that has it, such as ${FFMPEG_SOURCES}.`,
    };
  return { executable, encoder: codecs.includes('libx264') ? 'libx264' : 'mpeg4' };
}
