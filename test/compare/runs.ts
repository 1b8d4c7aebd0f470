import type { Rules } from '../../src/compare/rules';
import type { Exit } from '../../src/model/exit';
import type { Actual } from '../../src/model/run';

export interface Run extends Exit {
  stdout?: string;
  stderr?: string;
  files?: Record<string, string>;
  /** Through a harness, which reports `runError` itself and knows no exit code unless one is given. */
  harness?: boolean;
}

/** A replay of one step. */
export function actualOf({ stdout = '', stderr = '', files = {}, harness = false, ...exit }: Run): [Actual] {
  const output = { stdout, stderr, files: new Map(Object.entries(files)) };
  return [{ output, exit: harness || exit.signal ? exit : { code: 0, ...exit }, reportsRunError: harness }];
}

export function rulesOf(rules: Partial<Rules> = {}): Rules {
  return { masks: [], instants: false, divergeOn: [], expect: {}, ...rules };
}

export function masking(...patterns: string[]): Partial<Rules> {
  return { masks: patterns.map((pattern) => ({ pattern })) };
}
