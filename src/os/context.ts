/** What the process that runs a program lends to the run. */
export interface ProcessContext {
  signal: AbortSignal;
  /** A folder for scratch folders, with no symbolic link in its path. Its owner removes it. */
  scratch: string;
  /** Told of each process group as it starts and ends, so that the owner can end it should this process die. */
  onGroup(pid: number, running: boolean, guarded?: boolean): void;
}
