import type * as vscode from 'vscode';
import type { Server } from './server';

/** Replays the fixtures that `covered` names as they fall due, one run after another, until `token` is cancelled. */
export function runContinuously(
  server: Server,
  covered: () => string[],
  replay: (paths: string[]) => Promise<unknown>,
  token: vscode.CancellationToken,
): void {
  let due = new Set<string>();
  let running = false;

  const drain = async () => {
    running = true;
    while (due.size > 0 && !token.isCancellationRequested) {
      const wanted = new Set(covered());
      const paths = [...due].filter((path) => wanted.has(path));
      due = new Set();
      await replay(paths);
    }
    running = false;
  };
  const listener = server.on('retake/due', ({ paths }) => {
    due = new Set([...paths, ...due]);
    if (!running) void drain();
  });
  token.onCancellationRequested(() => void listener.dispose());
}
