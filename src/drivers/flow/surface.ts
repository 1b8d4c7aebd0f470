import type { Action } from '../../model/action-schema';
import type { FlowFault, Uncaught } from '../../model/run';
import type { StepRun } from '../replay';
import type { Filming, FlowLog } from './log';
import type { Waiter } from './waiter';

/** All that a flow shows at one moment: the tree of a page, or the picture of a desktop. */
export type View = { page: string; png?: undefined } | { png: Uint8Array; page?: undefined };

export type Outcome =
  | {
      kind: 'done';
      /** The name of the field that it typed into, if that is one for a password. */
      passwordField?: string;
      /** What was in sight once the pointer was in place. A button that only lights up under it has done nothing. */
      aimed?: View;
    }
  | ({ kind: 'failed' } & Pick<FlowFault, 'reason' | 'detail'>);

/** Where a flow's program is seen and used: a browser, or a desktop. Its methods throw what makes a run `errored`. */
export interface Surface {
  /** What the program needs to find it. */
  variables: Record<string, string>;
  /** What the program has to do first, to complete "it did not". */
  awaited: string;
  /** Whether the program has done that. */
  isReached(): Promise<boolean>;
  /** Once it is reached, this brings the program into sight. */
  show(): Promise<void>;
  /** Its placeholders have been expanded. A target may take `patienceMs` to appear. */
  perform(action: Action, patienceMs: number): Promise<Outcome>;
  look(): Promise<View>;
  /** Undefined while there is none to be had. */
  picture(): Promise<Uint8Array | undefined>;
  /** Something is under way that may change what is shown. */
  isBusy(): boolean;
  /** So far, in the order of their coming. */
  uncaught: Uncaught[];
  film(): Promise<Filming>;
  /** Before the program is ended. */
  leave(): Promise<void>;
  /** After that. */
  close(): Promise<void>;
}

/** What a surface is lent. */
export interface SurfaceSite {
  run: StepRun;
  log: FlowLog;
  waiter: Waiter;
}

export type OpenSurface<Kind extends Surface = Surface> = (site: SurfaceSite) => Promise<Kind>;
