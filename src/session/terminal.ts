import type { Metadata } from './schema';

export interface Size {
  cols: number;
  rows: number;
}

export const DEFAULT_SIZE: Size = { cols: 80, rows: 24 };

/** The size at which a terminal session starts. None: it runs on pipes. */
export function terminalSize({ terminal }: Metadata): Size | undefined {
  return terminal && { cols: terminal.cols ?? DEFAULT_SIZE.cols, rows: terminal.rows ?? DEFAULT_SIZE.rows };
}
