import type { Mask, Metadata } from '../model/schema';

/** How one fixture is compared: the config's rules and its own, together. */
export interface Rules {
  masks: Mask[];
  /** Timestamps that name the same instant are equal in stdout and stderr. */
  instants: boolean;
  /** The run is on Windows, where CRLF equals LF, and "\" after a placeholder equals "/". */
  onWindows?: true;
  /** Patterns besides the defaults. */
  divergeOn: string[];
  expect: NonNullable<Metadata['expect']>;
}
