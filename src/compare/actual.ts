import type { Output } from '../session/channels';
import type { Exit } from '../session/exit';

/** What happened in one replay. */
export interface Actual {
  output: Output;
  exit: Exit;
  /** A harness reports `run_error` itself. A process does not, so there it follows stderr. */
  reportsRunError: boolean;
  /** The program ended before this many of the recorded signals were due. */
  signalsMissed?: number;
}
