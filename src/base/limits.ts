const MIB = 1024 * 1024;

export const MAX_FILE_BYTES = 64 * MIB;
export const MAX_NESTING = 256;
export const MAX_STREAM_BYTES = 16 * MIB;

/** Columns or rows. */
export const MAX_TERMINAL_CELLS = 1000;
export const MAX_SCROLLBACK_ROWS = 50_000;
/** The width or height of a flow's screen. */
export const MAX_SCREEN_PIXELS = 4096;

/** Timers overflow beyond this, and then fire at once. */
export const MAX_TIMEOUT_MS = 2 ** 31 - 1;

export function mebibytes(bytes: number): string {
  return `${bytes / MIB} MiB`;
}

/** How long a child of a program may keep its output open after the program has exited. */
export const DRAIN_MS = 200;
