import { randomUUID } from 'node:crypto';
import { accessSync, constants, rmSync, writeSync } from 'node:fs';
import inspector from 'node:inspector';
import path from 'node:path';
import { isatty } from 'node:tty';
import { isMainThread } from 'node:worker_threads';
import { DEBUG_VARIABLE, fileOf, leave, RELAY_SCRIPT, type Request } from './requests';

/* Every Node process of a debugged run requires this first. It goes on once a debugger has attached. */

const ERASE_LAST_LINE = '\x1b[A\x1b[2K';

const folder = process.env[DEBUG_VARIABLE];
const script = process.argv[1] ?? '';

if (folder && isMainThread && path.basename(script) !== RELAY_SCRIPT && mayWrite(folder)) {
  if (inspector.url() === undefined) inspector.open(0, '127.0.0.1');
  const request: Request = { kind: 'node', pid: process.pid, url: inspector.url() ?? '', script };
  const file = fileOf(folder, randomUUID(), 'request');
  leave(file, request);
  inspector.waitForDebugger();
  // Node always says "Debugger attached.", and recorded keys wait for the screen as it was without that.
  if (isatty(2)) writeSync(2, ERASE_LAST_LINE);
  rmSync(file, { force: true });
}

/** A process of another user may not, and runs without a debugger. */
function mayWrite(target: string): boolean {
  try {
    accessSync(target, constants.W_OK);
    return true;
  } catch {
    return false;
  }
}
