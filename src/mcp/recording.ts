import type { Action } from './schemas';
import type { Answer } from './tool';

/** A program that an agent is recording, whatever it runs in. */
export interface Recording {
  /** Settles once what it led to stands still. */
  act(action: Action): Promise<void>;
  /** With `again`, it does not rely on what the last action led to. */
  show(options: { screenshot?: boolean; again?: boolean }): Promise<Answer['parts']>;
  /** Ends it, and gives the fixture's path. */
  save(file: string, options: { allowEmpty: false; onWarning(warning: string): void }): Promise<string>;
  close(): Promise<void>;
}
