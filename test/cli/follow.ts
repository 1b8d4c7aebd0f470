import type { ChildProcessWithoutNullStreams } from 'node:child_process';
import { StringDecoder } from 'node:string_decoder';

/** Gives a function that waits for the next match on the command's stdout, and returns all up to its end. */
export function follow(child: ChildProcessWithoutNullStreams): (pattern: RegExp) => Promise<string> {
  const decoder = new StringDecoder();
  let [unread, ended] = ['', false];
  let wake: (() => void) | undefined;
  child.stdout.on('data', (chunk: Buffer) => {
    unread += decoder.write(chunk);
    wake?.();
  });
  child.once('close', () => {
    ended = true;
    wake?.();
  });
  return async (pattern) => {
    for (;;) {
      const match = pattern.exec(unread);
      if (match) {
        const read = unread.slice(0, match.index + match[0].length);
        unread = unread.slice(read.length);
        return read;
      }
      if (ended) throw new Error(`the command never printed ${String(pattern)}:\n${unread}`);
      await new Promise<void>((resolve) => (wake = resolve));
    }
  };
}
