/** How a program that Retake has not started reaches a fixture's peers. */
export interface Serving {
  /** The values of each server's placeholders, such as `url`. */
  peers: Record<string, Record<string, string>>;
  /** The proxy's URL, if the fixture is behind it. */
  proxy?: string;
  /** What the program's environment needs. A variable that is `null` is to be removed. */
  env: Record<string, string | null>;
}
