export interface Case {
  name: string;
  targetMs: number;
  /** Makes the input, which is not timed, and returns the work, which is. The work throws if its answer is wrong. */
  prepare(): () => void | Promise<void>;
}
