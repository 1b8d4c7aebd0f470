import type { Action } from '../model/action-schema';
import type { Stream } from '../model/channels';
import type { Size, View } from '../model/terminal';

/** What the person at a recording sends to the program. */
export type Input =
  /** With `key`, the bytes are those of the key of this name. A terminal spells that as its program has asked. */
  | { kind: 'bytes'; bytes: Uint8Array; key?: string }
  | { kind: 'end' }
  | { kind: 'resize'; size: Size }
  | { kind: 'signal'; signal: string }
  /** For a flow that code records. Without `action`, it only asks what is shown. */
  | { kind: 'action'; action?: Action };

/** What a recording tells that person. Secrets have been taken out of it. */
export type Notice =
  | { kind: 'started' }
  | { kind: 'printed'; stream: Stream; text: string }
  /** An input of this many bytes has left for the program, so more can be sent. */
  | { kind: 'taken'; bytes: number }
  | { kind: 'hide-typing'; hidden: boolean }
  /** A line of Retake's own, such as the action that it has just stored. */
  | { kind: 'say'; text: string }
  | { kind: 'AUTO' | 'PROMPT' | 'STALL'; text: string }
  /* The rest are only for code. */
  /** What follows the printed text. It may be the start of a secret, so it is for waits and not for showing. */
  | { kind: 'held'; stream: Stream; text: string }
  | { kind: 'view'; view: View }
  /** An operating system command for the terminal, on one line. */
  | { kind: 'osc'; content: string }
  /** The answer to an input of the kind `action`. An action that failed is not recorded. */
  | { kind: 'acted'; page?: string; png?: Uint8Array; failure?: string }
  /** What the watchdog now makes of the program. */
  | { kind: 'doing'; text: string };

export interface RecordingMode {
  /** The fixture's recorded input is fed first. */
  again: boolean;
  /** The watchdog answers the prompts that it safely can. */
  answers: boolean;
  /** Someone is at a terminal, and can answer the others. */
  attended: boolean;
  /** The program's terminal follows the size of theirs. */
  resizes?: boolean;
  /** The person is a test's code. Of a terminal it gets the screen and the drawn text, and no escape sequences. */
  fromCode?: boolean;
}

/** The recorder's side of the person. */
export interface UserLink extends RecordingMode {
  /** Input that came earlier is handed over at once. */
  listen(onInput: (input: Input) => void): void;
  notify(notice: Notice): void;
}
