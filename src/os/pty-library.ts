import type { spawn } from '@lydell/node-pty';
import { excerpt, messageOf } from '../base/display';
import { readIfPresent } from './disk';
import { hasWorkingConsole } from './windows/console';

const SPARED = 'Fixtures without "terminal" do not need it.';

let loaded: Promise<typeof spawn | string> | undefined;

/** What starts a program on a terminal, or why this system has none and what to do. */
export function loadPtyLibrary(): Promise<typeof spawn | string> {
  return (loaded ??= load());
}

async function load(): Promise<typeof spawn | string> {
  // With musl it loads, and then crashes at its first use.
  if (/\/ld-musl-/.test(readIfPresent('/proc/self/maps') ?? ''))
    return `the terminal library needs glibc, and this Node.js uses musl, as on Alpine. Run terminal sessions on a system with glibc, such as the image node:20-slim. ${SPARED}`;
  try {
    const { spawn: start } = await import('@lydell/node-pty');
    return process.platform !== 'win32' || (await hasWorkingConsole(start))
      ? start
      : `this system's pseudoconsole shows nothing that a program prints, as under Wine. Run terminal sessions on Windows 10 1809 or later, or on Linux. ${SPARED}`;
  } catch (error) {
    const why = excerpt(messageOf(error).split('\n', 1)[0] ?? '', 200);
    return `the terminal library cannot be loaded on ${process.platform}-${process.arch} (${why}). Install Retake again, in its build for this platform. ${SPARED}`;
  }
}
