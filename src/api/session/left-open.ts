/* A test process that has nothing left to do may have finished, or may wait for what will never come. Neither may pass. */

/** Ends a session, and gives what was wrong with it, if anything was. Unless `isIdle`, the process was told to exit. */
type Abandon = (isIdle: boolean) => string | undefined;

const open = new Set<Abandon>();

/** Has `abandon` called if the process is about to end before the function that this returns is called. */
export function watchOpenSession(abandon: Abandon): () => void {
  if (open.size === 0) process.on('beforeExit', onIdle).on('exit', onExit);
  open.add(abandon);
  return () => {
    open.delete(abandon);
    if (open.size === 0) process.off('beforeExit', onIdle).off('exit', onExit);
  };
}

function onIdle(): void {
  // A test runner may set its own status at the exit, and this comes after it.
  if (abandonAll(true)) process.once('exit', failProcess);
}

function onExit(): void {
  if (abandonAll(false)) failProcess();
}

/** Returns whether any had a fault. */
function abandonAll(isIdle: boolean): boolean {
  const faults = [...open].flatMap((abandon) => abandon(isIdle) ?? []);
  for (const fault of faults) process.stderr.write(`retake: ${fault}\n`);
  return faults.length > 0;
}

function failProcess(): void {
  if (!process.exitCode) process.exitCode = 1;
}
