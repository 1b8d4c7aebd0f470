import { escapeRegExp } from '../../base/patterns';
import { remember } from '../../base/remember';
import { splitVariables } from '../../base/shell-words';
import { firstStep, type Fixture } from '../../model/fixture';
import { secretsOf, secretsUsedBy, TYPED_SECRET } from '../../project/placeholders';
import type { Setting } from '../../project/project';
import { seemsSecret } from '../../secrets/names';
import { SHORTEST_SECRET } from '../../secrets/spellings';
import type { Plan } from './again';
import type { Command } from './draft';
import type { Person } from './person';

/* Secrets that a person gives for one recording. They travel in a copy of the project, and end with it. */

const SECRET_PLACEHOLDER = /\$\{secret\.(\w+)\}/;

type Variables = Record<string, string>;
type Secret = readonly [name: string, value: string];
type Answers = Map<string, string>;

/** A new command with its leading variables among the others, and the setting with the secrets among those. */
export function takeVariables(command: Command, before: Setting): { command: Command; setting: Setting } {
  const { variables, args } = splitVariables(command.args);
  const { env, setting } = hideVariables(
    { ...command.env, ...variables },
    before,
    before.project.config.secrets,
  );
  return { command: { ...command, args, env }, setting };
}

/**
 * The plan with what its edited command sets taken out of that command: leading variables, and secrets that were
 * typed in the place of their placeholders. Of those, `unconfirmed` are set nowhere else.
 */
export function withTypedValues(plan: Plan): Plan & { unconfirmed: string[] } {
  const { fixture } = plan;
  const { variables, args: edited } = splitVariables(plan.args);
  const needed = secretsUsedBy(fixture, plan.setting.project);
  const { env, setting } = hideVariables(variables, plan.setting, needed);
  const { args, typed } = restorePlaceholders(firstStep(fixture).args, edited);
  const set = secretsOf(setting.project, needed);
  const unconfirmed = typed.map(([name]) => name).filter((name) => !set.has(name));
  return { ...plan, args, setting: withVariables(withSecrets(setting, typed), env), unconfirmed };
}

/** The plans with every secret that they need, as far as the person gives them. Each is asked for once in a project. */
export async function withGivenValues(plans: readonly Plan[], person: Person): Promise<Plan[]> {
  const answers = new Map<string, Answers>();
  const shared = new Map<Setting, Map<string, Setting>>();
  const given: Plan[] = [];
  for (const plan of plans) {
    const { unconfirmed, ...typed } = withTypedValues(plan);
    const known = remember(answers, plan.setting.project.root, (): Answers => new Map());
    const setting = await askForSecrets(plan.fixture, typed.setting, person, known, unconfirmed);
    // A project is built once for each setting object.
    const key = JSON.stringify([
      setting.project.config.overrideEnv,
      [...(setting.project.givenSecrets ?? [])],
    ]);
    const alike = remember(shared, plan.setting, () => new Map<string, Setting>());
    given.push({ ...typed, setting: remember(alike, key, () => setting) });
  }
  return given;
}

/** Asks for each secret that a live run of `fixture` needs, and that the setting lacks or has only `unconfirmed`. */
export async function askForSecrets(
  fixture: Fixture,
  setting: Setting,
  person: Person,
  known: Answers = new Map(),
  unconfirmed: readonly string[] = [],
): Promise<Setting> {
  const needed = secretsUsedBy(fixture, setting.project).filter((name) => !name.startsWith(TYPED_SECRET));
  const set = secretsOf(setting.project, needed);
  const values: Secret[] = [];
  for (const name of needed.filter((each) => !set.has(each) || unconfirmed.includes(each))) {
    const value = known.get(name) ?? (await askForSecret(name, set.has(name), person));
    if (value === undefined) continue;
    known.set(name, value);
    values.push([name, value]);
  }
  return withSecrets(setting, values);
}

async function askForSecret(name: string, typed: boolean, person: Person): Promise<string | undefined> {
  const hint = typed
    ? 'Leave it empty to use the one in the command.'
    : 'If this run does not use it, any made-up value will do.';
  for (let fault = ''; ; fault = `That was shorter than ${SHORTEST_SECRET} characters. `) {
    const value = await person.askSecret?.(
      `${fault}The value of the secret ${name}, which is not stored. ${hint} `,
    );
    if (value === undefined || (value === '' && typed)) return undefined;
    if (value.length >= SHORTEST_SECRET) return value;
  }
}

/** Puts a placeholder in the place of each value that is one of the `named` secrets, or looks like a secret. */
function hideVariables(
  variables: Variables,
  setting: Setting,
  named: readonly string[] = [],
): { env: Variables; setting: Setting } {
  const secrets = Object.entries(variables).filter(
    ([name, value]) =>
      /^\w+$/.test(name) && mayBeSecret(value) && (named.includes(name) || seemsSecret(name, value)),
  );
  const placeholders = secrets.map(([name]) => [name, `\${secret.${name}}`] as const);
  return {
    env: { ...variables, ...Object.fromEntries(placeholders) },
    setting: withSecrets(setting, secrets),
  };
}

/** Finds the values that stand in `edited` where `recorded` has the placeholders of secrets. */
function restorePlaceholders(
  recorded: readonly string[],
  edited: readonly string[],
): { args: string[]; typed: Secret[] } {
  const args = [...edited];
  const typed: Secret[] = [];
  for (const [index, arg] of recorded.entries()) {
    const parts = arg.split(SECRET_PLACEHOLDER);
    const [names, texts] = [parts.filter((_, at) => at % 2 === 1), parts.filter((_, at) => at % 2 === 0)];
    if (names.length === 0 || edited.includes(arg)) continue;
    const pattern = new RegExp(`^${texts.map(escapeRegExp).join('(?!--)(.+)')}$`, 's');
    const valuesIn = (word: string) => pattern.exec(word)?.slice(1);
    const fitting = [...args.entries()].filter(
      ([, word]) => !recorded.includes(word) && valuesIn(word)?.every(mayBeSecret),
    );
    // With no text around the placeholder any word fits, so it has to be in the same place.
    const [at, word] =
      fitting.find(([place]) => edited[place - 1] === recorded[index - 1]) ??
      fitting.find(([place]) => place === index || texts.join('') !== '') ??
      [];
    if (at === undefined || word === undefined) continue;
    args[at] = arg;
    typed.push(...names.map((name, place): Secret => [name, valuesIn(word)?.[place] ?? '']));
  }
  return { args, typed };
}

function mayBeSecret(value: string): boolean {
  return value.length >= SHORTEST_SECRET && !value.includes('${');
}

function withSecrets(setting: Setting, secrets: readonly Secret[]): Setting {
  if (secrets.length === 0) return setting;
  const givenSecrets = new Map([...(setting.project.givenSecrets ?? []), ...secrets]);
  return { ...setting, project: { ...setting.project, givenSecrets } };
}

function withVariables(setting: Setting, variables: Variables): Setting {
  if (Object.keys(variables).length === 0) return setting;
  const { project } = setting;
  const overrideEnv = { ...project.config.overrideEnv, ...variables };
  return { ...setting, project: { ...project, config: { ...project.config, overrideEnv } } };
}
