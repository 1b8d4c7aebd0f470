// These would hand the window to the editor whose terminal we run in, or override code-server's address or password.
const unwanted = /^(VSCODE_|CODE_SERVER_|(ELECTRON_RUN_AS_NODE|PORT|PASSWORD|HASHED_PASSWORD|LOG_LEVEL)$)/;

export function editorEnvironment(): Record<string, string> {
  const environment: Record<string, string> = {};
  for (const [name, value] of Object.entries(process.env)) {
    if (value !== undefined && !unwanted.test(name)) environment[name] = value;
  }
  return environment;
}

/** For an API that merges its argument over process.env: Node leaves out a variable set to undefined. */
export function unwantedVariables(): Record<string, undefined> {
  const names = Object.keys(process.env).filter((name) => unwanted.test(name));
  return Object.fromEntries(names.map((name) => [name, undefined]));
}
