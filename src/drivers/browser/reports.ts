/* What the script in a recorded page (page/main.ts) tells the worker. */

export const BINDING = '__retakeReport';

/** A field that shows its password is known only by what a browser is to complete it with. */
export const PASSWORD_FIELD = 'input[type="password" i], input[autocomplete$="-password"]';

/** The ways to find an element, as the page sees them. Each finds only it, but the role and name. */
export interface Finders {
  testId?: string;
  /** It is the `nth` of `count` with this role and name. */
  named?: { role: string; name: string; nth: number; count: number };
  label?: string;
  selector: string;
}

export interface Spot {
  finders: Finders;
  /** Within an element whose middle would not do. */
  point?: { x: number; y: number };
}

export interface Report {
  do: string;
  at?: Spot;
  to?: Spot;
  /** The other keys of the action. */
  rest?: Record<string, unknown>;
  files?: { name: string; type: string; base64: string }[];
  isPassword?: boolean;
  /** It happened in a frame, where no action can be repeated. */
  isInFrame?: boolean;
}
