import type { Message } from '../../model/message';

export interface Rewriting {
  /** A quick test that is true of every text that `inText` would change, whatever stands around the change. */
  mayHold: (text: string) => boolean;
  inText: (text: string) => string;
  inHeader: (name: string, value: string) => string | string[];
  /** Where the end of a stream's piece begins that cannot be judged without the next. */
  startOfOpen?: (text: string) => number;
  /** `inText` would have changed content that has to keep its bytes. */
  onKept: (what: string, content: string) => void;
  /**
   * Has the right checksums of a changed body computed anew: those of a `request`, or of an answer in `format-1`,
   * where all others are served as written.
   */
  checksums?: 'request' | 'format-1';
}

/** Returns what rewrites the messages that go one way in one exchange, and hands them to `pass`. */
export type Rewriter = (rewriting: Rewriting, pass: (message: Message) => void) => (message: Message) => void;
