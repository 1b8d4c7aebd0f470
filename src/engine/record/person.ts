import type { Problem } from '../../base/source';
import type { Stream } from '../../model/channels';
import type { Size } from '../../model/terminal';
import type { Input, Notice } from '../../record/user-link';

export type WatchdogNotice = Extract<Notice, { kind: 'AUTO' | 'PROMPT' | 'STALL' }>;

/** The program's end of the person's keyboard. */
export interface Keyboard {
  /** Settles when more can be sent. */
  send(input: Exclude<Input, { kind: 'signal' }>): Promise<void>;
  /** False if the signal is not the program's to take, and so cancels the recording. */
  signal(signal: string): boolean;
  /** Set if the program has a terminal of its own. Then it takes each key as it is pressed, and does the echoing. */
  terminal?: {
    size: Size;
    /** Sees all keys before they are sent. True if they cancel the recording. */
    cancels(keys: string): boolean;
  };
}

/** Whoever records: at a terminal, in an editor's terminal, or a script with neither. */
export interface Person {
  /** Someone can see what is shown, and type. */
  attends: boolean;
  /** Aborts when they cancel. */
  signal: AbortSignal;
  /** A line of Retake's own. It is made visible by whoever shows it. */
  say(line: string): void;
  /** The program's or a build's output, as it is. */
  show(stream: Stream, text: string): void;
  alert(notice: WatchdogNotice, file: string): void;
  /** A line typed in answer, starting from `draft`. Undefined if nobody attends, or they gave none. */
  ask(question: string, draft?: string): Promise<string | undefined>;
  /** A value that is typed unseen. Undefined if nobody attends, or they cancel. */
  askSecret?(question: string): Promise<string | undefined>;
  hideTyping(hidden: boolean): void;
  /** For a script: all that the recording tells, as it comes. */
  observe?(notice: Notice): void;
  /** Sends what they type to a program, until the function that it returns is called. */
  connect(keyboard: Keyboard): () => void;
  /** A path as they would write it. */
  nameOf(file: string): string;
}

export async function agrees(person: Person, question: string, byDefault = false): Promise<boolean> {
  const answer = await person.ask(`${question} ${byDefault ? '[Y/n]' : '[y/N]'} `);
  if (answer === undefined) return false;
  return answer.trim() === '' ? byDefault : /^y(es)?$/i.test(answer.trim());
}

export function describeProblem(person: Person, { path, range, message }: Problem): string {
  return `${person.nameOf(path)}:${range.start.line + 1}: ${message}`;
}
