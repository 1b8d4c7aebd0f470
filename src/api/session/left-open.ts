/* A test process that has nothing left to do may have finished, or may wait for what will never come. Neither may pass. */

/** Ends a session, and gives what was wrong with it, if anything was. */
type Abandon = () => string | undefined;

const open = new Set<Abandon>();

/** Has `abandon` called if the process runs out of work before the function that this returns is called. */
export function watchOpenSession(abandon: Abandon): () => void {
  if (open.size === 0) process.on('beforeExit', abandonAll);
  open.add(abandon);
  return () => {
    open.delete(abandon);
    if (open.size === 0) process.off('beforeExit', abandonAll);
  };
}

function abandonAll(): void {
  for (const fault of [...open].flatMap((abandon) => abandon() ?? [])) {
    process.stderr.write(`retake: ${fault}\n`);
    // A test runner may set its own status at the exit, and this comes after it.
    process.once('exit', () => (process.exitCode ||= 1));
  }
}
