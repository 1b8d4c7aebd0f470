import * as vscode from 'vscode';
import { nameOf, notify } from './notices';
import type { Server } from './server';

/** Gives a function that takes fixtures to replay. Those that come during a run go together in the next. */
export function oneRunAtATime(replay: (paths: string[]) => Promise<unknown>): (paths: string[]) => void {
  let due = new Set<string>();
  let running = false;
  const drain = async () => {
    running = true;
    while (due.size > 0) {
      const paths = [...due];
      due = new Set();
      await replay(paths);
    }
    running = false;
  };
  return (paths) => {
    due = new Set([...paths, ...due]);
    if (!running) void drain();
  };
}

/** Replays the fixtures that `covered` names as they fall due, one run after another, until `token` is cancelled. */
export async function runContinuously(
  server: Server,
  covered: () => string[],
  replay: (paths: string[]) => Promise<unknown>,
  token: vscode.CancellationToken,
): Promise<void> {
  if (token.isCancellationRequested) return;
  const replayDue = oneRunAtATime(async (due) => {
    const wanted = new Set(covered());
    if (!token.isCancellationRequested) await replay(due.filter((path) => wanted.has(path)));
  });
  const listeners = vscode.Disposable.from(
    server.on('retake/due', ({ paths }) => replayDue(paths)),
    server.on('retake/ownOutput', ({ paths: [first = '', ...rest] }) =>
      notify(
        'info',
        `Two runs in a row wrote ${nameOf(first)}${rest.length > 0 ? ` and ${rest.length} more` : ''}, so Retake takes that for output and not for a source. To choose for yourself, set "watch" in retake.jsonc.`,
      ),
    ),
  );
  token.onCancellationRequested(() => void listeners.dispose());

  for (const warning of await server.ask('retake/unwatched', { paths: covered() }))
    notify('warning', warning);
}
