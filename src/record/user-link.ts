import type { Stream } from '../model/channels';
import type { Size } from '../model/terminal';

/** What the person at a recording sends to the program. */
export type Input =
  | { kind: 'bytes'; bytes: Uint8Array }
  | { kind: 'end' }
  | { kind: 'resize'; size: Size }
  | { kind: 'signal'; signal: 'interrupt' | 'terminated' };

/** What a recording tells that person. Secrets have been taken out of it. */
export type Notice =
  | { kind: 'started' }
  | { kind: 'printed'; stream: Stream; text: string }
  /** This many bytes of input have left for the program, so more can be sent. */
  | { kind: 'taken'; bytes: number }
  | { kind: 'hide-typing'; hidden: boolean }
  | { kind: 'AUTO' | 'PROMPT' | 'STALL'; text: string };

export interface RecordingMode {
  /** The fixture's recorded input is fed first. */
  again: boolean;
  /** The watchdog answers the prompts that it safely can. */
  answers: boolean;
  /** Someone is at a terminal, and can answer the others. */
  attended: boolean;
  /** The program's terminal follows the size of theirs. */
  resizes?: boolean;
}

/** The recorder's side of the person. */
export interface UserLink extends RecordingMode {
  /** Input that came earlier is handed over at once. */
  listen(onInput: (input: Input) => void): void;
  notify(notice: Notice): void;
}
