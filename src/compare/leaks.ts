import { contentOfFile, inputOf, recordedOutput, recordedText } from '../session/channels';
import { findCredentials } from '../session/credentials';
import { excerpt } from '../session/display';
import { eventsOf } from '../session/fixture';
import type { Fixture } from '../session/fixture';
import { compilePattern } from '../session/validate';

export interface Guard {
  /** The real values of the config's secrets, by name. */
  secrets: ReadonlyMap<string, string>;
  /** Patterns for credentials that may be stored. */
  allowed: readonly string[];
}

/** Why `fixture` may not be written in place of `old`: it newly holds a credential. It names the line, never the value. */
export function findLeak(fixture: Fixture, old: Fixture | undefined, guard: Guard): string | undefined {
  const known = (value: string) => old !== undefined && textsOf(old).some(([, text]) => text.includes(value));
  const isAllowed = (value: string) =>
    guard.allowed.some((pattern) => compilePattern(pattern, '').test(value));
  for (const [where, text] of textsOf(fixture)) {
    const lineAt = (offset: number) => `line ${text.slice(0, offset).split('\n').length} of ${where}`;
    for (const [name, value] of guard.secrets) {
      if (!text.includes(value) || known(value)) continue;
      return `${lineAt(text.indexOf(value))} holds the value of the secret ${name}. Keep it out of that text.`;
    }
    const found = findCredentials(text).find(({ value }) => !isAllowed(value) && !known(value));
    if (found) {
      return `${lineAt(found.offset)} holds a credential (${found.kind}). If it comes from a variable, list that under "secrets" in retake.jsonc; if it is made up, add a pattern for it to "allowCredentials".`;
    }
  }
  return undefined;
}

/** Decoded and joined first, since the JSON can split or encode a value. The whole file then covers what is left. */
function textsOf(fixture: Fixture): [where: string, text: string][] {
  const { stdout, stderr, files } = recordedOutput(fixture);
  const inputs = Object.entries(fixture.metadata.files ?? {});
  return [
    ['stdout', stdout],
    ['stderr', stderr],
    ['stdin', eventsOf(fixture, 'stdin').map(inputOf).join('')],
    ['run_error', recordedText(fixture, 'run_error')],
    ['the command', fixture.metadata.args.join(' ')],
    ...Array.from(files, ([path, text]): [string, string] => [`the output file "${excerpt(path)}"`, text]),
    ...inputs.map(([path, file]): [string, string] => [`the file "${excerpt(path)}"`, contentOfFile(file)]),
    ['the fixture', fixture.source.text],
  ];
}
