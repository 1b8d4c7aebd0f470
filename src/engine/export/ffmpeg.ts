import type { RunContext } from '../../drivers/replay';
import { findExecutable } from '../../os/executable';
import { succeeded, supervise } from '../../os/supervise';

const PROBE_MS = 20_000;
const WHERE_FROM = 'with "apt install ffmpeg" or "conda install -c conda-forge ffmpeg"';

export type Ffmpeg = { executable: string; encoder: 'libx264' | 'mpeg4' } | { lack: string };

/** One that can draw an SVG, which is what a video is made from; or what is lacking, with the remedy. */
export async function findFfmpeg(context: RunContext): Promise<Ffmpeg> {
  const cwd = process.cwd();
  const executable = findExecutable('ffmpeg', cwd, process.env);
  if (!executable) return { lack: `ffmpeg is not on PATH. Install it, such as ${WHERE_FROM}.` };
  const command = { executable, args: ['-hide_banner', '-codecs'], cwd, env: process.env };
  const probe = await supervise(command, { timeoutMs: PROBE_MS }, context);
  if (!succeeded(probe))
    return { lack: `${executable} does not run. Install it again, such as ${WHERE_FROM}.` };
  if (!probe.stdout.includes('librsvg'))
    return {
      lack: `${executable} was built without librsvg. Install one that has it, such as ${WHERE_FROM}.`,
    };
  return { executable, encoder: probe.stdout.includes('libx264') ? 'libx264' : 'mpeg4' };
}
