import { launch, launchFlow } from '../api/index';
import { flowRecording } from './flow-recording';
import type { Recording } from './recording';
import type { Start } from './schemas';
import { SessionRecording } from './session-recording';

const USUAL_URL = 'http://127.0.0.1:${retake.port}/';

/** The inputs that only some kinds take. */
const KINDS_BY_KEY: Partial<Record<keyof Start, readonly Start['kind'][]>> = {
  url: ['browser'],
  phone: ['browser'],
  width: ['terminal', 'browser', 'desktop'],
  height: ['terminal', 'browser', 'desktop'],
};

/** Settles once the program is in sight. */
export async function startRecording(input: Start, signal: AbortSignal): Promise<Recording> {
  const { kind, args, cwd, env, files, outputs, proxy, clock, url = USUAL_URL, phone, width, height } = input;
  const [stray] =
    Object.entries(KINDS_BY_KEY).find(([key, kinds]) => key in input && !kinds.includes(kind)) ?? [];
  if (stray) throw new Error(`"${stray}" means nothing for the kind "${kind}". Remove it, or change "kind".`);
  const options = { args, cwd, env, files, outputs, proxy, clock, signal };
  if (kind === 'desktop') return flowRecording(await launchFlow({ ...options, desktop: { width, height } }));
  if (kind === 'browser') {
    if (input.url === undefined && !JSON.stringify([args, env]).includes('${retake.port}'))
      throw new Error(
        'The server is told no port. Put "${retake.port}" in its "args" or "env", or give the "url" at which it listens.',
      );
    return flowRecording(await launchFlow({ ...options, browser: { url, phone, width, height } }));
  }
  const onTerminal = kind === 'terminal';
  const session = await launch({ ...options, terminal: onTerminal && { cols: width, rows: height } });
  const recording = new SessionRecording(session, onTerminal);
  await recording.settle('');
  return recording;
}
