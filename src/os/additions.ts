import path from 'node:path';

/** What a peer or the clock needs in the environment of every command of a run. */
export interface Additions {
  /** They replace the command's own. One with no value is removed. */
  variables?: NodeJS.ProcessEnv;
  /** More such variables, for an addition that has to see the command's own. */
  variablesFor?(own: NodeJS.ProcessEnv): NodeJS.ProcessEnv;
  firstOnPath?: readonly string[];
  /** Scripts for every Node process to run before its own. */
  nodeScripts?: readonly string[];
  /** Shared libraries for every dynamically linked process to load first. */
  libraries?: readonly string[];
  /** Told the environment of each command before it starts: its `own`, and the `whole` with all additions. */
  onCommand?(own: NodeJS.ProcessEnv, whole: NodeJS.ProcessEnv): void;
}

export function withAdditions(env: NodeJS.ProcessEnv, all: readonly Additions[]): NodeJS.ProcessEnv {
  const whole = all.reduce((sofar, additions) => {
    const { variables, firstOnPath = [], nodeScripts = [], libraries = [] } = additions;
    const before = (name: string, values: readonly string[], separator: string) =>
      values.length > 0 && { [name]: [...values, sofar[name]].filter(Boolean).join(separator) };
    const options = nodeScripts.map((script) => `--require "${script.replace(/["\\]/g, '\\$&')}"`);
    return {
      ...sofar,
      ...variables,
      ...additions.variablesFor?.(sofar),
      ...before('PATH', firstOnPath, path.delimiter),
      ...before('NODE_OPTIONS', options, ' '),
      ...before('LD_PRELOAD', libraries, ':'),
    };
  }, env);
  for (const each of all) each.onCommand?.(env, whole);
  return whole;
}
