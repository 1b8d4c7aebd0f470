import type { LaunchOptions, Session } from './session/types';

/** Starts a program in a scratch folder, as a recording does, and settles once it runs. */
export async function launch(options: LaunchOptions): Promise<Session> {
  const { startSession } = await import('./session/start');
  return startSession(options);
}
