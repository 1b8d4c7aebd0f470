import path from 'node:path';
import { errorAt, failure, startOf, type Parsed, type Place } from '../../base/source';
import { statOf, upFrom } from '../../os/disk';
import { CONFIG_NAME, type GoConfig } from '../../project/config';
import { reachableCode, readDeclarations, type Declaration } from '../../project/init/go-source';
import type { Setting } from '../../project/project';
import { SESSIONS_FOLDER } from '../../project/sessions-folder';

export interface Variable {
  name: string;
  value: string;
}

export interface GoHarness {
  /** The package's folder. */
  folder: string;
  test: string;
  /** The variable, and its value, that turn the test's update mode on. */
  update: Variable;
  /** Further update variables that the test reads, if any. They are never passed on from the user. */
  otherUpdates?: string[];
  tags: string[];
}

const NAMES_SESSIONS = /testdata(?:\/|"\s*,\s*")sessions/;
const READS_VARIABLE = /\bos\.(?:Getenv|LookupEnv)\(\s*(?:"(\w+)"|(\w+))\s*\)(?:\s*[!=]=\s*"(\w+)")?/g;
const MEANS_UPDATE = /UPDATE|BLESS|REWRITE|REGEN|ACCEPT|OVERWRITE|GOLDEN/i;

/**
 * The harness is the test that refers to testdata/sessions and reads an update variable.
 * Undefined where no test refers to that folder and the config asks for none.
 */
export function detectGoHarness(
  folder: string,
  config: GoConfig | undefined,
  configPlace: Place | undefined,
): Parsed<GoHarness> | undefined {
  const declarations = statOf(folder)?.isDirectory() ? readDeclarations(folder) : [];
  // The program's own code is left out: every test reaches it, and it may read update variables of its own.
  const codeOf = reachableCode(
    declarations.filter(({ file, code }) => file.endsWith('_test.go') || !code.startsWith('func')),
  );
  const tests = declarations
    .filter(
      ({ file, code }) => file.endsWith('_test.go') && /^func Test\S*\(\s*\w+ \*testing\.T\b/.test(code),
    )
    .map((test) => ({ test, code: codeOf(test) }))
    .filter(({ test, code }) =>
      config?.test === undefined ? NAMES_SESSIONS.test(code) : test.name === config.test,
    )
    .map(({ test, code }) => ({ test, code, updates: updateVariables(code, declarations) }));

  const likely = prefer(
    prefer(tests, ({ updates }) => updates.length > 0),
    ({ code }) => /\.Run\(/.test(code) && /Walk|Glob|ReadDir/.test(code),
  );
  const [found] = likely;
  const refuse = (problem: string, setting: string) => {
    const message = `${problem}. Set "harness": {"go": {${setting}}} in ${CONFIG_NAME}, or "harness": false to run the program itself.`;
    return failure(
      errorAt(configPlace ?? (found ? placeOfDeclaration(found.test) : startOf(folder)), message),
    );
  };
  if (!found) {
    return (
      config &&
      refuse(
        `found no Go test ${config.test ?? `that reads ${SESSIONS_FOLDER}`} in ${folder}`,
        '"test": "TestName"',
      )
    );
  }
  if (likely.length > 1) {
    return refuse(
      `cannot tell which of ${likely.map(({ test }) => test.name).join(', ')} is the harness`,
      '"test": "TestName"',
    );
  }

  const update =
    namedVariable(config?.updateEnv, found.code, declarations) ??
    (found.updates.length === 1 ? found.updates[0] : undefined);
  if (!update) {
    return refuse(
      `cannot tell which variable turns on the update mode of ${found.test.name}`,
      '"updateEnv": "NAME"',
    );
  }
  const tags = config?.tags ?? (/^\w+$/.test(found.test.constraint) ? found.test.constraint : []);
  const harness: GoHarness = { folder, test: found.test.name, update, tags: [tags].flat() };
  const otherUpdates = found.updates.map((other) => other.name).filter((other) => other !== update.name);
  return { ok: true, value: otherUpdates.length > 0 ? { ...harness, otherUpdates } : harness };
}

/** The variable that makes the package's program record its run, or why that cannot be told. */
export function detectRecordVariable({ project, driver }: Setting<GoHarness>): Variable | string {
  const configured = project.config.harness ? project.config.harness.go?.recordEnv : undefined;
  const declarations = readDeclarations(driver.options.folder).filter(
    ({ file }) => !file.endsWith('_test.go'),
  );
  const code = declarations.map((declaration) => declaration.code).join('\n');
  const names = [...variablesRead(code, declarations).keys()].filter((name) => /RECORD/i.test(name));
  const [only, another] = prefer(names, (name) => /RECORD(_SESSIONS?|ING)?$/i.test(name));
  return (
    namedVariable(configured ?? (another === undefined ? only : undefined), code, declarations) ??
    `cannot tell which variable makes the program record itself. Set "harness": {"go": {"recordEnv": "NAME"}} in ${CONFIG_NAME}.`
  );
}

export function moduleOf({ folder }: GoHarness): string {
  return upFrom(folder).find((candidate) => statOf(path.join(candidate, 'go.mod'))) ?? folder;
}

/** `setting` is NAME or NAME=value. */
function namedVariable(
  setting: string | undefined,
  code: string,
  declarations: readonly Declaration[],
): Variable | undefined {
  const [name, value] = setting?.split(/=(.*)/s) ?? [];
  return name === undefined ? undefined : { name, value: value ?? valueFor(name, code, declarations) };
}

function prefer<T>(candidates: T[], isBetter: (candidate: T) => boolean): T[] {
  return candidates.some(isBetter) ? candidates.filter(isBetter) : candidates;
}

/** The variables that `code` reads, each with the value that it is compared with, if any. */
function variablesRead(code: string, declarations: readonly Declaration[]): Map<string, string | undefined> {
  const variables = new Map<string, string | undefined>();
  for (const [, literal, constant, value] of code.matchAll(READS_VARIABLE)) {
    const definition = declarations.find(({ name }) => name === constant)?.code ?? '';
    const name = literal ?? /=\s*"(\w+)"/.exec(definition)?.[1];
    if (name !== undefined) variables.set(name, variables.get(name) ?? value);
  }
  return variables;
}

function valueFor(name: string, code: string, declarations: readonly Declaration[]): string {
  const compared = variablesRead(code, declarations).get(name);
  return compared === undefined || /^(0|false|no|off)$/i.test(compared) ? 'true' : compared;
}

function updateVariables(code: string, declarations: readonly Declaration[]): Variable[] {
  const names = [...variablesRead(code, declarations).keys()].filter((name) => MEANS_UPDATE.test(name));
  return names.map((name) => ({ name, value: valueFor(name, code, declarations) }));
}

function placeOfDeclaration({ file, line, name }: Declaration): Place {
  const character = 'func '.length;
  return {
    path: file,
    range: { start: { line, character }, end: { line, character: character + name.length } },
  };
}
