import type { Value, ValuePath } from '../base/values';
import type { Message } from './message';

/** A field that differs between two values. A side on which it is absent is undefined. */
export interface Difference {
  path: ValuePath;
  before: Value | undefined;
  after: Value | undefined;
}

/** A recorded request, and how the program now makes it. */
export interface Amendment {
  eventIndex: number;
  call: string;
  actual: Message;
  differences: Difference[];
}
