import type { Flow, FlowOptions } from './flow/types';
import type { LaunchOptions, Session } from './session/types';

/** Starts a program in a scratch folder, as a recording does, and settles once it runs. */
export async function launch(options: LaunchOptions): Promise<Session> {
  const { startSession } = await import('./session/session');
  return startSession(options);
}

/** Starts a web app's server with a browser, or an X program with a display, and settles once it is in sight. */
export async function launchFlow(options: FlowOptions): Promise<Flow> {
  const { startFlow } = await import('./flow/flow');
  return startFlow(options);
}
