import type { ProcessContext } from './context';
import { findExecutable } from './executable';
import { succeeded, supervise } from './supervise';

const PROBE_MS = 20_000;

export const FFMPEG_SOURCES = 'with "apt install ffmpeg" or "conda install -c conda-forge ffmpeg"';

/** `codecs` is its own list of them. `lack` has the remedy. */
export type ProbedFfmpeg = { executable: string; codecs: string } | { lack: string };

export async function probeFfmpeg(context: ProcessContext): Promise<ProbedFfmpeg> {
  const cwd = process.cwd();
  const executable = findExecutable('ffmpeg', cwd, process.env);
  if (!executable) return { lack: `ffmpeg is not on PATH. Install it, such as ${FFMPEG_SOURCES}.` };
  const command = { executable, args: ['-hide_banner', '-codecs'], cwd, env: process.env };
  const probe = await supervise(command, { timeoutMs: PROBE_MS }, context);
  return succeeded(probe)
    ? { executable, codecs: probe.stdout }
    : { lack: `${executable} does not run. Install it again, such as ${FFMPEG_SOURCES}.` };
}
