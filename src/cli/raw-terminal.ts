import { spawnSync } from 'node:child_process';
import type { ReadStream } from 'node:tty';
import { usableSize, type Size } from '../model/terminal';
import { HAS_POSIX_TERMINAL } from '../os/platform';

const shownOn = () => [process.stdout, process.stderr].find((stream) => stream.isTTY);

/** That of the terminal that this process is shown on, if there is one. */
export function ownSize(): Size | undefined {
  return usableSize(shownOn()?.columns, shownOn()?.rows);
}

/** Has this process's terminal pass keys and output on untouched, until the function that it returns is called. */
export function enterRawMode(input: ReadStream, onResize: (size: Size) => void): () => void {
  input.setRawMode(true);
  // Node's raw mode still adds a return to each newline, which full-screen programs use to move straight down.
  if (HAS_POSIX_TERMINAL) spawnSync('stty', ['-opost'], { stdio: ['inherit', 'ignore', 'ignore'] });
  const resized = () => {
    const size = ownSize();
    if (size) onResize(size);
  };
  shownOn()?.on('resize', resized);
  return () => {
    shownOn()?.off('resize', resized);
    // On a terminal that has hung up this fails, which the stream's own listener hears of.
    input.setRawMode(false);
  };
}
