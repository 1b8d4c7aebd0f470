import type { JSONPath } from 'jsonc-parser';
import type { Place, Source } from '../base/source';
import { parseJson, placeOfKey } from '../json/document';
import type { Config } from './config';

export interface Project {
  root: string;
  config: Config;
  /** Absent where no config governs, and the defaults apply. */
  configSource: Source | undefined;
  /** Secrets that a person gave for one recording, by name. They outrank the environment's. */
  givenSecrets?: ReadonlyMap<string, string>;
}

/** What a driver can do. Other code asks this, and never which driver it has. */
export interface Capabilities {
  /** It starts the program and serves its peers. Otherwise the project's harness does. */
  runsProgram: boolean;
  /** Masks and the other additions to Loop's format count. */
  takesAdditions: boolean;
  /** A failed replay says whether only the fields of a request differ. */
  explainsRequests: boolean;
  /** It builds the one program that it replays, which needs no config and records its own runs. */
  ownsProgram: boolean;
}

/** A driver as it applies to some fixtures. It is plain data, since it is sent to workers. */
export interface DriverChoice<Options = unknown> {
  name: string;
  can: Capabilities;
  /** Only the driver reads them. */
  options: Options;
  /** What is watched besides what the config says. */
  sources?: { folder: string; files: RegExp };
}

/** Everything outside a fixture that decides how it is replayed. Fixtures with one setting share one object. */
export interface Setting<Options = unknown> {
  project: Project;
  driver: DriverChoice<Options>;
}

export function placeInConfig(project: Project, path: JSONPath): Place | undefined {
  const json = project.configSource && parseJson(project.configSource);
  return json?.ok ? placeOfKey(json.value, path) : undefined;
}

/** Equal for two settings exactly when a result from one holds under the other. */
export function settingKey({ project, driver }: Setting): string {
  return JSON.stringify([project.root, project.config, driver]);
}
