import type { KeptEnvironment } from '../model/run';

/** What the process that runs a program lends to the run. */
export interface ProcessContext {
  signal: AbortSignal;
  /** A folder for scratch folders, with no symbolic link in its path. Its owner removes it. */
  scratch: string;
  /** Told of each process group as it starts and ends, so that the owner can end it should this process die. */
  onGroup(pid: number, running: boolean, guarded?: boolean): void;
  /** Set if the run's scratch folder is to outlast it. */
  keeping?: Keeping;
}

export interface Keeping {
  /** Stands for the context's `scratch`. It does not exist before its first use. */
  scratch: string;
  /** Told of a run's `folder`, and of the one in it that the program starts in. The run removes neither. */
  onMade(folder: string, work: string): void;
  /** Told of the environment that goes with the folder made last. */
  onEnvironment(environment: KeptEnvironment): void;
}
