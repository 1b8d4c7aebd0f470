import { homedir } from 'node:os';
import path from 'node:path';
import { remember } from '../../base/remember';
import type { Fixture, StepCommand } from '../../model/fixture';
import { formatOf, type Metadata } from '../../model/schema';
import type { Transcript } from '../../model/transcript';
import { readIfPresent, statOf, upFrom } from '../../os/disk';
import { findExecutable } from '../../os/executable';
import { ownVariables, platformVariables, SYSTEM_VARIABLES, UTF8_LOCALE } from '../../os/platform';
import type { Placeholders } from '../../project/placeholders';
import type { Project } from '../../project/project';
import type { RunFolders } from './run-folders';

export const HOME_FOLDER = '.home';
export const TEMP_FOLDER = '.tmp';

/** Shims look under HOME for their toolchains, and a replay has another HOME. */
const TOOLCHAIN_HOMES = {
  PYENV_ROOT: '.pyenv',
  RBENV_ROOT: '.rbenv',
  NODENV_ROOT: '.nodenv',
  RUSTUP_HOME: '.rustup',
  CARGO_HOME: '.cargo',
  NVM_DIR: '.nvm',
  VOLTA_HOME: '.volta',
  ASDF_DATA_DIR: '.asdf',
  MISE_DATA_DIR: '.local/share/mise',
  MISE_CONFIG_DIR: '.config/mise',
};
const TOOLCHAIN_CHOICES =
  /^((PY|RB|NOD)ENV_VERSION|RUSTUP_(TOOLCHAIN|AUTO_INSTALL)|ASDF_DIR|ASDF_\w+_VERSION)$/;

const variablesByProject = new WeakMap<Project, NodeJS.ProcessEnv>();

/** Built, not inherited, so that a replay gives the same result for everyone. */
export function replayEnvironment(
  project: Project,
  metadata: Metadata,
  step: Pick<StepCommand, 'env'>,
  work: string,
  placeholders: Placeholders,
  temp = work + path.sep + TEMP_FOLDER,
): NodeJS.ProcessEnv {
  return withChosenVariables(builtVariables(project, metadata, work, temp), project, step, placeholders);
}

function builtVariables(project: Project, metadata: Metadata, work: string, temp: string): NodeJS.ProcessEnv {
  const home = work + path.sep + HOME_FOLDER;
  const built = { ...remember(variablesByProject, project, () => sharedVariables(project)) };
  Object.assign(built, platformVariables(home, temp));
  built.HOME = home;
  built.TMPDIR = temp;
  built.SOURCE_DATE_EPOCH = metadata.clock_start_unix?.toString();
  // On pipes Python holds its output back, and then none shows when a signal or an answer is due.
  if (formatOf(metadata) >= 2) built.PYTHONUNBUFFERED = '1';
  return built;
}

/** `built` with the variables that the config and the step set. */
export function withChosenVariables(
  built: NodeJS.ProcessEnv,
  project: Project,
  step: Pick<StepCommand, 'env'>,
  placeholders: Placeholders,
): NodeJS.ProcessEnv {
  const { passEnv = [], secrets = [], env, overrideEnv, path: folders = [] } = project.config;
  // Merging objects for each run costs a suite of short fixtures a few percent.
  if (passEnv.length + secrets.length + folders.length === 0 && !(env ?? step.env ?? overrideEnv))
    return built;
  const chosen = {
    ...Object.fromEntries(secrets.map((name) => [name, `\${secret.${name}}`])),
    ...env,
    ...step.env,
    ...overrideEnv,
  };
  const merged = {
    ...built,
    ...inherited(passEnv),
    ...Object.fromEntries(Object.entries(chosen).map(([name, value]) => [name, placeholders.expand(value)])),
  };
  return withFirstOnPath(merged, foldersOnPath(project, placeholders));
}

let usersOwn: NodeJS.ProcessEnv | undefined;

/** The environment of a transcript's shell, and of its `setup`. */
export function transcriptEnvironment(
  project: Project,
  { metadata }: Fixture,
  transcript: Transcript,
  paths: RunFolders & { cwd: string },
  placeholders: Placeholders,
): NodeJS.ProcessEnv {
  const { folder: outer, temp, work, cwd } = paths;
  const base: NodeJS.ProcessEnv = transcript.inheritsEnvironment
    ? { ...(usersOwn ??= userEnvironment(cwd)), PWD: cwd }
    : builtVariables(project, metadata, work, temp);
  const [name = ''] = transcript.shell;
  const shell = path.isAbsolute(name) ? name : (findExecutable(name, project.root, base) ?? name);
  // The user's proxy must not come between a program and its peers.
  const direct = project.config.peers && transcript.inheritsEnvironment ? ['no_proxy', 'NO_PROXY'] : [];
  const exceptions = direct.map((key): [string, string] => [
    key,
    [base[key], '127.0.0.1'].filter(Boolean).join(),
  ]);
  const own = transcript.variables({ root: project.root, outer, temp, shell });
  return withChosenVariables(
    { ...base, ...Object.fromEntries(exceptions), ...own },
    project,
    {},
    placeholders,
  );
}

/** The config's `path`. */
export function foldersOnPath({ root, config }: Project, placeholders: Placeholders): string[] {
  return (config.path ?? []).map((folder) => path.resolve(root, placeholders.expand(folder)));
}

export function withFirstOnPath(env: NodeJS.ProcessEnv, folders: readonly string[]): NodeJS.ProcessEnv {
  if (folders.length === 0) return env;
  return { ...env, PATH: [...folders, ...(env.PATH ? [env.PATH] : [])].join(path.delimiter) };
}

/** Fixtures may record the order of the variables, so those that differ by run have their places here. */
function sharedVariables({ root }: Project): NodeJS.ProcessEnv {
  return {
    ...inherited(['PATH']),
    ...toolchainVariables(root),
    ...inherited(SYSTEM_VARIABLES),
    HOME: undefined,
    TMPDIR: undefined,
    TZ: 'UTC',
    LANG: UTF8_LOCALE,
    COLUMNS: '80',
    SOURCE_DATE_EPOCH: undefined,
  };
}

/** For builds and harnesses. An editor sets ELECTRON_RUN_AS_NODE for Retake's sake, not theirs. */
export function userEnvironment(cwd: string): NodeJS.ProcessEnv {
  return { ...ownVariables(), PWD: cwd, ELECTRON_RUN_AS_NODE: undefined };
}

function inherited(names: readonly string[]): Record<string, string> {
  return Object.fromEntries(
    names.flatMap((name) => (process.env[name] === undefined ? [] : [[name, process.env[name]]])),
  );
}

/** A replay runs outside the project, so the project's choice of versions has to travel in variables. */
function toolchainVariables(root: string): Record<string, string> {
  const variables: Record<string, string> = {};
  for (const [name, usual] of Object.entries(TOOLCHAIN_HOMES)) {
    const folder = process.env[name] ?? path.join(homedir(), usual);
    if (!statOf(folder)) continue;
    variables[name] = folder;
    if (name.endsWith('ENV_ROOT')) variables[name.replace('_ROOT', '_DIR')] = root;
  }
  const filesAbove = (...names: string[]) =>
    [...upFrom(root), homedir()].flatMap((folder) =>
      names.flatMap((name) => readIfPresent(path.join(folder, name)) ?? []),
    );
  if (variables.RUSTUP_HOME) {
    const [file = ''] = filesAbove('rust-toolchain', 'rust-toolchain.toml');
    const channel = /^\s*channel\s*=\s*"(.+)"/m.exec(file) ?? /^([\w.-]+)\s*$/.exec(file);
    if (channel?.[1]) variables.RUSTUP_TOOLCHAIN = channel[1];
  }
  if (variables.ASDF_DATA_DIR) {
    for (const [, tool = '', version = ''] of filesAbove('.tool-versions')
      .join('\n')
      .matchAll(/^([\w-]+)[ \t]+([^\s#]+)/gm)) {
      variables[`ASDF_${tool.toUpperCase().replaceAll('-', '_')}_VERSION`] ??= version;
    }
  }
  return {
    ...variables,
    ...inherited(Object.keys(process.env).filter((name) => TOOLCHAIN_CHOICES.test(name))),
  };
}
